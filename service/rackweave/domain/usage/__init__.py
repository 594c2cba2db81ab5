"""Idle GPUs, prices and costs."""
