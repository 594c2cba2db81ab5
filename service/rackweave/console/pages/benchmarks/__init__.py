"""Benchmarks, and the baselines that they are held to."""
