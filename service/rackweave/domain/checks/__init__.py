"""Checks of GPUs: what they measure, and what the server concludes."""
