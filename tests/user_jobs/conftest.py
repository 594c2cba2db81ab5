import pytest

from tests.support.user_jobs import JobAgent


@pytest.fixture
def agent(pod):
    return JobAgent(pod)


@pytest.fixture
def stored(tmp_path):
    """The contents of all that the server keeps in one part of its folder for jobs."""
    folder = tmp_path / "data/job-files"
    return lambda part="files": sorted(path.read_bytes() for path in folder.glob(f"{part}/*"))
