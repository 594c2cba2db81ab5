"""Volumes. Whatever changes one holds the admission lock, and then its fabric's."""
