import pytest

on_sqlite = pytest.mark.parametrize("engine", ["sqlite"], indirect=True)
"""For a test whose queries another test already runs on PostgreSQL."""
