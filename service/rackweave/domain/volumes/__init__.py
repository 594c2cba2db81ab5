"""Shared volumes, and the orders that hosts get for them."""
