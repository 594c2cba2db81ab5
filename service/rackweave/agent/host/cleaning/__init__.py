"""Preparing the host's devices for the next project."""
