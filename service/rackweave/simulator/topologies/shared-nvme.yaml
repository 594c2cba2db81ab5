# For comparing a drive in each host with one array that all share, after Zivan Ori's "How NVMe
# Data Storage Advances Performance: Deep Learning". The 100 GbE with RDMA is from there; the
# counts and models are ours.
switches:
  - {name: tor}
  - {name: jbog-1, parent: tor, uplink_gbytes_per_s: 32}
hosts:
  - name: host
    count: 4
    switch: tor
    links: &ethernet
      {network: storage, network_gbits_per_s: 100, network_kind: rdma, edge_switch: ethernet-1}
  - {name: array-1, role: storage, switch: tor, links: *ethernet}
devices:
  - {kind: gpu, model: A100-PCIE-40GB, memory_gib: 40, switch: jbog-1, count: 8}
  - {kind: nvme, model: NVMe-2TB, capacity_gib: 1863, host: host}
  - {kind: nvme, model: NVMe-8TB, capacity_gib: 7451, host: array-1, count: 8}
