"""Pooled CXL memory on the host: bringing it online, and letting go of it."""
