"""The commands for idle GPUs, prices and costs."""
