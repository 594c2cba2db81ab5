"""Polling with a deadline."""

import time
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

import httpx

from rackweave.drivers.base import DriverContext
from rackweave.drivers.errors import FabricTimeout

_SHORTEST_PAUSE = 0.02
_LONGEST_PAUSE = 2.0


class OutOfPatience(FabricTimeout):
    """What was awaited may yet happen."""


class Patience:
    def __init__(self, context: DriverContext, seconds: float, awaited: str) -> None:
        self._context = context
        self._deadline = time.monotonic() + seconds
        self._complaint = f"waited {seconds:g} s for {awaited}"
        self._pause = _SHORTEST_PAUSE

    def wait(self, asked: float | None = None) -> None:
        """Pause for as long as the service asked, or else a little longer each time."""
        left = self._deadline - time.monotonic()
        if left <= 0:
            raise OutOfPatience(self._complaint)
        self._context.pause(min(max(asked or 0, self._pause), left))
        self._pause = min(2 * self._pause, _LONGEST_PAUSE)


def retry_after(reply: httpx.Response) -> float | None:
    text = reply.headers.get("Retry-After", "").strip()
    try:
        if text.isdecimal():
            return float(text)
        moment = parsedate_to_datetime(text)
        return (moment.replace(tzinfo=moment.tzinfo or UTC) - datetime.now(UTC)).total_seconds()
    except (ValueError, OverflowError):
        return None
