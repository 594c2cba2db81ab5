"""Reservations, maintenance windows, and the timeline that shows them."""
