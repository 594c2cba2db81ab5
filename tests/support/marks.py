import pytest

on_sqlite = pytest.mark.parametrize("engine", ["sqlite"], indirect=True)
"""For a dear test whose queries another test already runs on PostgreSQL."""
