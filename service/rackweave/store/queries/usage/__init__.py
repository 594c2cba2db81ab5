"""Queries for what projects hold and have held, and for prices."""
