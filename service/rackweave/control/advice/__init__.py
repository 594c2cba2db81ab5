"""Choosing a machine for a goal: what to train, how much of it, and by when."""
