"""The training loop, and what it needs from each workload."""
