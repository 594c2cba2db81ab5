"""PyTorch training workloads. They import nothing else of Rackweave, and run as processes.

`launch` reads `order.json` in the folder that it is given, and starts `worker` under torchrun.
They answer with files in that folder: `progress.json`, then `result.json` or `error.json`.
"""
