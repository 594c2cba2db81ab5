"""The limits on a job's outputs."""

from collections.abc import Mapping

from rackweave.domain.common import sizes
from rackweave.domain.errors import Code
from rackweave.domain.user_jobs.agents import MOST_OUTPUT_FILES
from rackweave.remote import RemoteError

TOO_MANY_FILES = f"a job's outputs may be at most {MOST_OUTPUT_FILES:,} files"


class OverLimit(Exception):
    """The folder holds more than can be saved. The message goes to the user."""


def is_over_a_limit(error: BaseException) -> bool:
    """Whether the error is about the job's limits, its project's, or the server's disk."""
    is_refused = isinstance(error, RemoteError) and error.code == Code.BODY_TOO_LARGE
    return is_refused or isinstance(error, OverLimit)


class Room:
    """How much of a job's own limits is in use. Files are given as their sizes, by path."""

    def __init__(self, most_bytes: int, stored: Mapping[str, int]) -> None:
        self._most_bytes, self._stored, self._bytes = most_bytes, dict(stored), sum(stored.values())

    def _growth(self, files: Mapping[str, int]) -> int:
        return sum(size - self._stored.get(path, 0) for path, size in files.items())

    def require(self, files: Mapping[str, int]) -> None:
        if len(self._stored) + sum(path not in self._stored for path in files) > MOST_OUTPUT_FILES:
            raise OverLimit(TOO_MANY_FILES)
        if self._bytes + self._growth(files) > self._most_bytes:
            raise OverLimit(f"a job's outputs may be at most {sizes.humanize(self._most_bytes)}")

    def take(self, files: Mapping[str, int]) -> None:
        self._bytes += self._growth(files)
        self._stored.update(files)
