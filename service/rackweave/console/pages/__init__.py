"""A module for each part of the console. Each has a `section`."""
