# An invented rack, for trying pooled memory: three hosts share a CXL appliance with 2 TiB in
# units of three sizes, and a chassis of GPUs.
switches:
  - {name: tor}
  - {name: jbog-1, parent: tor, uplink_gbytes_per_s: 32}
  - {name: cxl-1, parent: tor, uplink_gbytes_per_s: 64}
hosts:
  - {name: host, switch: tor, count: 3}
devices:
  - {kind: gpu, model: A100-PCIE-40GB, memory_gib: 40, switch: jbog-1, count: 8}
  - {kind: memory, model: CXL-DDR5, capacity_gib: 256, link_generation: 5, switch: cxl-1, count: 5}
  - {kind: memory, model: CXL-DDR5, capacity_gib: 128, link_generation: 5, switch: cxl-1, count: 4}
  - {kind: memory, model: CXL-DDR5, capacity_gib: 64, link_generation: 5, switch: cxl-1, count: 4}
