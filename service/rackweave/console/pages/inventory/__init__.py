"""Fabrics, and their devices and hosts."""
