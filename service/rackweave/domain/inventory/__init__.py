"""Fabrics, and the hosts and devices on them."""
