name: orange-pod
description: One server made into a 16-GPU machine, after Orange Silicon Valley and Liqid (2021).
experiments:
  - name: resnet-batch
    description: ResNet-50, up to a batch that is too large to fit.
    job: {workload: resnet50}
    matrix: {gpus: [16], batch_size: [512, 768, 1024]}
    small:
      job: {steps: 10, memory_limit_gib: 0.4}
      matrix: {gpus: [1], batch_size: [32, 1024]}
    published:
      - what: Batches of 512 and 768 fitted; 1,024 did not, although it had in a 48 GB RTX 8000
        at: {batch_size: [1024]}
        <<: &orange
          hardware: 16 A100 40 GB in two chassis, PCIe Gen4 fabric, peer-to-peer on
          source: Orange Silicon Valley and Liqid, 2021

  - name: transformer-batch
    description: The Transformer, up to the largest batch that fits.
    job: {workload: transformer}
    matrix: {gpus: [16], batch_size: [10240, max]}
    small:
      job: {steps: 5, warmup_steps: 2, memory_limit_gib: 0.2}
      matrix: {gpus: [1], batch_size: [max]}
    published:
      - {what: The largest batch that fitted, metric: batch_size, value: 16000, unit: tokens,
         at: {batch_size: [max]}, <<: *orange}
      - what: Throughput at that batch, on WMT14 English-German
        value: 935343
        unit: tokens/s
        at: &largest {gpus: [16], nodes: [1], batch_size: [max], storage: [in_place, staged]}
        <<: *orange

  - name: time-to-loss
    description: The Transformer, trained until its validation loss stops falling.
    job: {workload: transformer, mode: time_to_loss}
    matrix: {gpus: [16], batch_size: [10240, max], storage: [in_place]}
    small:
      job: {steps: 400, validate_every: 10, patience: 1, learning_rate_warmup: 10}
      matrix: {gpus: [1], batch_size: [256], storage: [synthetic]}
    published:
      - {what: "At a batch of 10,240 the minimum came within two hours", metric: time_to_loss,
         at: {batch_size: [10240]}, <<: *orange}
      - {what: "Time to the minimum at the largest batch, on WMT14 English-German",
         metric: time_to_loss, value: 6540, unit: s, at: *largest, <<: *orange}

  - name: scaling
    description: The Transformer as GPUs are added to the node.
    job: {workload: transformer}
    matrix: {gpus: [1, 2, 4, 8, 16], batch_size: [10240], precision: [amp]}
    small:
      job: {steps: 20}
      matrix: {gpus: [1, 2], batch_size: [256], precision: [fp32]}
    published:
      - what: One GPU, on WMT14 English-German
        value: 82059
        unit: tokens/s
        at: {gpus: [1], <<: &usual {nodes: [1], batch_size: [10240], precision: [amp],
                                    storage: [in_place, staged]}}
        hardware: 1 A100 40 GB in a DGX A100
        source: &nvidia NVIDIA/DeepLearningExamples at 729963dd, PyTorch/Translation/Transformer
      - what: Eight GPUs, on WMT14 English-German
        value: 551599
        unit: tokens/s
        at: {gpus: [8], <<: *usual}
        hardware: 8 A100 40 GB in a DGX A100, on NVSwitch
        source: *nvidia

  - name: p2p
    description: What GPU peer-to-peer is worth.
    matrix: {workload: [allreduce, transformer], gpus: [16], batch_size: [10240], p2p: [true, false]}
    small:
      job: {largest_mib: 1}
      matrix: {workload: [allreduce], gpus: [2]}
