"""Queries for compositions and profiles."""
