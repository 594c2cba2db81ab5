"""The limit on the search for an order of steps, during which other writers wait.

It counts tries and not seconds, so that a file gets the same answer however busy the server is.
The first try of each step is not counted, since the limits on a file already bound those.
"""

from rackweave.domain.apply.racks import MOST_COMPOSITIONS

MOST_RETRIES = 5 * MOST_COMPOSITIONS


class TooManyRetries(Exception):
    """The search reached its limit. Not a `Refusal`, which would be blamed on one composition."""


class Retries:
    """Counts steps that did not fit or were undone, and queued requests that a step would start."""

    def __init__(self) -> None:
        self._count = 0

    def add(self, count: int = 1) -> None:
        self._count += count
        if self._count > MOST_RETRIES:
            raise TooManyRetries(
                f"too many changes that depend on each other to work out in {MOST_RETRIES:,} "
                "tries; apply a part first"
            )
