name: graham-cedar
description: Training over many nodes with built-in GPUs, after SHARCNET's guidance for its clusters.
experiments:
  - name: strategies
    description: Where to keep the parameters, as GPUs and nodes are added.
    job: {workload: resnet50}
    matrix:
      nodes: [1, 2, 4]
      gpus: [1, 2, 4]
      batch_size: [64]
      precision: [fp32]  # A P100 has no tensor cores.
      strategy: [replicated, parameter_server_cpu, parameter_server_gpu]
      storage: [synthetic]
    small:
      job: {steps: 10, backend: gloo}
      matrix: {nodes: [1, 2], gpus: [1], batch_size: [16], strategy: [replicated, parameter_server_cpu]}
    published:
      - what: ResNet-50 on one GPU
        value: 200
        unit: images/s
        at: {nodes: [1], gpus: [1], precision: [fp32], strategy: [replicated]}
        hardware: 1 P100
        source: &sharcnet SHARCNET's guidance for the Graham and Cedar clusters
      - what: A CPU server suits GPUs on two sockets; a GPU server and all-reduce suit GPUs on one
        <<: &clusters {hardware: Nodes of 2 or 4 P100, source: *sharcnet}

  - name: backends
    description: How fast each backend exchanges gradients. NCCL runs only on GPUs.
    matrix:
      workload: [allreduce, resnet50]
      nodes: [1, 2]
      gpus: [2]
      batch_size: [64]
      precision: [fp32]
      backend: [nccl, gloo]
      storage: [synthetic]
    small:
      job: {largest_mib: 1}
      matrix: {workload: [allreduce], nodes: [2], gpus: [1], backend: [gloo]}
    published:
      - {what: NCCL is not always the fastest, <<: *clusters}
      - {what: TCP over the InfiniBand interface reaches 30 to 40 Gb/s, <<: *clusters}

  - name: staging
    description: Training from the shared file system, against a copy on the local disk.
    job: {workload: resnet50, cold_reads: true}
    matrix: {gpus: [2], batch_size: [64], precision: [fp32], storage: [in_place, staged]}
    small:
      job: {steps: 10}
      matrix: {gpus: [1], batch_size: [16]}
    published:
      - {what: One GPU that trains ResNet-50 reads 40 MB/s, hardware: 1 P100, source: *sharcnet}

  - name: storage
    description: Reading a file on the local disk, and your images in place and from a local copy.
    job: {workload: storage}
    matrix: {storage: [synthetic, in_place, staged]}
    small:
      job: {seconds: 0.2}
    published:
      - {what: "A local NVMe drive, at least", value: 1000, unit: MB/s,
         at: {storage: [synthetic]}, hardware: A Graham node, source: *sharcnet}
      - {what: "A local SATA drive, about", value: 500, unit: MB/s,
         at: {storage: [synthetic]}, hardware: A Cedar node, source: *sharcnet}
      - {what: "ImageNet as an LMDB, at times", value: 300, unit: MB/s,
         at: {storage: [in_place]}, hardware: Lustre, source: *sharcnet}
      - {what: Random reads gave under 100 MB/s, hardware: Lustre, source: *sharcnet}
