"""Logging in to a composition's nodes over SSH."""
