"""Composing nodes, and what can be done with them afterwards."""
