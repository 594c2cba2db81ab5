"""A module for each part of the console, with a `section`. Larger features have a folder."""
