"""Keeping the log readable while the database is away."""

import logging
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from rackweave.domain.errors import Code, Refusal

_QUIET_SECONDS = 30


def cause_of(refusal: Refusal) -> str:
    """In the database's own words, without the statement that met it."""
    cause = getattr(refusal.__cause__, "orig", refusal.__cause__)
    return str(cause or "").partition("\n")[0]


@contextmanager
def summarised() -> Iterator[None]:
    """Every request and every thread meets an outage, again and again. One line speaks for all."""
    with ExitStack() as stack:
        for handler in logging.getLogger().handlers:
            summary = _Summary()
            handler.addFilter(summary)
            stack.callback(handler.removeFilter, summary)
        yield


class _Summary(logging.Filter):
    def __init__(self) -> None:
        super().__init__()
        self._quiet_until = 0.0
        self._left_out = 0

    def filter(self, record: logging.LogRecord) -> bool:
        if (outage := _outage_in(record)) is None:
            return True
        if time.monotonic() < self._quiet_until:
            self._left_out += 1
            return False
        more = f" ({self._left_out:,} more failures since the last such line)"
        record.msg = "%s: %s%s"
        record.args = (outage, cause_of(outage), more if self._left_out else "")
        record.exc_info = record.exc_text = None
        self._quiet_until, self._left_out = time.monotonic() + _QUIET_SECONDS, 0
        return True


def _outage_in(record: logging.LogRecord) -> Refusal | None:
    for thing in (*(record.exc_info or ()), *(record.args or ())):
        if isinstance(thing, Refusal) and thing.code is Code.UNAVAILABLE and thing.__cause__:
            return thing
    return None
