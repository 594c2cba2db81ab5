"""A token bucket for each caller, in this server process."""

import time

from rackweave.domain.errors import Code, Refusal

_BURST_SECONDS = 2
_MOST_CALLERS = 50_000


class RateLimit:
    """Used only from the event loop, so it needs no lock."""

    def __init__(self, per_second: float) -> None:
        self._per_second = per_second
        self._full_at: dict[str, float] = {}  # When each bucket will have filled up again.

    def admit(self, caller: str) -> None:
        now = time.monotonic()
        full_at = max(self._full_at.get(caller, now), now)
        if full_at - now >= _BURST_SECONDS:
            raise Refusal(Code.RATE_LIMITED, f"more than {self._per_second:g} requests a second")
        if len(self._full_at) >= _MOST_CALLERS:
            self._full_at = {key: at for key, at in self._full_at.items() if at > now}
        self._full_at[caller] = full_at + 1 / self._per_second
