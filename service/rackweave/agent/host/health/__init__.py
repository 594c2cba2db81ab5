"""Checking whether a card works."""
