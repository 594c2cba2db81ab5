import pytest


@pytest.fixture
def data(tmp_path):
    (tmp_path / "datasets").mkdir()
    return tmp_path / "datasets"
