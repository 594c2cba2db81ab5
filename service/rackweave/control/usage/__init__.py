"""Use cases for idle GPUs, prices and costs."""
