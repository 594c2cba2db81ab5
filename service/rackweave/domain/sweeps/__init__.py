"""Experiments, and the sweeps that run them."""
