"""Rackweave: an open control plane for composable infrastructure."""

__version__ = "0.1.0"
