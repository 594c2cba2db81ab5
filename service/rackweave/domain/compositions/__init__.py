"""Compositions, their shapes, and plans for them."""
