"""Queries for reservations and maintenance windows."""
