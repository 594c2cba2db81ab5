# The GPU nodes of the Graham and Cedar clusters, as SHARCNET's guidance describes them: 320 and
# 584 built-in P100s. The split of Cedar into 114 base and 32 large nodes, and which nodes share
# an edge switch, are ours. Nothing is pooled, so the switches only group the hosts.
switches:
  - {name: site}
  - {name: graham, parent: site}
  - {name: cedar, parent: site}
hosts:
  - name: graham
    count: 160
    switch: graham
    hosts_per_edge_switch: 32
    links:
      network: graham  # InfiniBand FDR
      network_gbits_per_s: 56
      network_kind: rdma
      blocking_factor: 8
      local_disk_gbytes_per_s: 1
  - name: cedar-base
    count: 114
    switch: cedar
    hosts_per_edge_switch: 32
    links: &cedar
      network: cedar  # Omni-Path
      network_gbits_per_s: 100
      network_kind: rdma
      blocking_factor: 2
      local_disk_gbytes_per_s: 0.5  # SATA, so it is no device below.
  - {name: cedar-large, count: 32, switch: cedar, hosts_per_edge_switch: 32, links: *cedar}
devices:
  - &p100 {kind: gpu, model: P100-PCIE-12GB, memory_gib: 12, link_generation: 3,
           host: graham, count: 2, sockets: [0, 1]}
  - {<<: *p100, host: cedar-base, count: 4}
  - {<<: *p100, host: cedar-large, count: 4, sockets: [0], model: P100-PCIE-16GB, memory_gib: 16}
  - {kind: nvme, model: NVMe-1.6TB, capacity_gib: 1490, link_generation: 3, host: graham}
