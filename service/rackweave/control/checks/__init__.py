"""Judging checks of GPUs, acting on them, and running the server's own."""
