"""Benchmarks, their workloads and their results."""
