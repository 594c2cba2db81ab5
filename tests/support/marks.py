import pytest

on_sqlite = pytest.mark.parametrize("engine", ["sqlite"], indirect=True)
"""For a test whose queries another test already runs on PostgreSQL."""
on_postgresql = pytest.mark.parametrize(
    "engine", [pytest.param("postgresql", marks=pytest.mark.system)], indirect=True
)
