"""Reservations and maintenance windows."""
