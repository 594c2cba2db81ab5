"""Reservations and maintenance windows: what is set aside for fixed times."""
