"""Queries for signing in."""
