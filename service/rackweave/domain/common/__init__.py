"""Ids, pages, durations and text, which every feature uses."""
