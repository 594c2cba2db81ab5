"""Queries on notification routes, their outbox, and what admins have been told of."""
