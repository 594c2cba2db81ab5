"""Finding, copying and reading a user's data."""
