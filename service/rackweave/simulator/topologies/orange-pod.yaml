# The pod on which Orange Silicon Valley and Liqid made one server into a 16-GPU machine
# (2021). The two chassis of eight A100s and the 16 TB of NVMe are theirs; the split into
# two drives, the NICs and the second host are ours.
switches:
  - {name: tor}
  - {name: jbog-1, parent: tor, uplink_gbytes_per_s: 32}
  - {name: jbog-2, parent: tor, uplink_gbytes_per_s: 32}
  - {name: io-1, parent: tor, uplink_gbytes_per_s: 32}
hosts:
  - {name: host-1, switch: tor}
  - {name: host-2, switch: tor}
devices:
  - {kind: gpu, model: A100-PCIE-40GB, memory_gib: 40, switch: jbog-1, count: 8}
  - {kind: gpu, model: A100-PCIE-40GB, memory_gib: 40, switch: jbog-2, count: 8}
  - {kind: nvme, model: NVMe-8TB, capacity_gib: 7451, switch: io-1, count: 2}
  - {kind: nic, model: CX6-100G, switch: io-1, count: 2}
