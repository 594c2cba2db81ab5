name: shared-nvme
description: One shared copy of the data against a local copy on each node, after Zivan Ori.
experiments:
  - name: training
    description: Training from a local copy (staged), and from the volume or path (in_place).
    job: {cold_reads: true}
    matrix:
      workload: [resnet50, vgg19]
      batch_size: [32, 64, 128]
      storage: [staged, in_place]
    small:
      job: {steps: 5, warmup_steps: 2}
    published:
      - what: The shared volume was ahead by a couple of percent, being striped over many drives
        hardware: One GPU node; local NVMe against NVMe-oF over 50 and 100 GbE with RDMA
        source: 'Zivan Ori, "How NVMe Data Storage Advances Performance: Deep Learning"'

  - name: reads
    description: Throughput, latency and CPU use of reading the same files from each place.
    job: {workload: storage}
    matrix: {storage: [staged, in_place]}
    small:
      job: {seconds: 0.2}
