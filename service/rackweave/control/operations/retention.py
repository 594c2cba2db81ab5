"""Deleting old rows as the settings say, in small batches so that requests are not delayed."""

import logging
import time
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta
from itertools import count

from rackweave import store
from rackweave.settings import ServerSettings
from rackweave.store.database import Database
from rackweave.store.transaction import Tx

log = logging.getLogger(__name__)

Purge = Callable[[Tx, datetime, str | None], str | None]

_PASS_SECONDS = 600
_SLICE_SECONDS = 0.25
# After a batch we sleep this many times as long as it took, leaving SQLite's one lock to requests.
_SLEEP_FACTOR = 4


class Retention:
    def __init__(self, database: Database, settings: ServerSettings) -> None:
        self._database = database
        kept: dict[Purge, timedelta | None] = {
            store.retention.idempotency_keys: settings.keep_idempotency_keys,
            store.retention.events: settings.keep_events,
            store.retention.logs: settings.keep_logs,
            store.retention.notifications: settings.keep_notifications,
            store.retention.samples: settings.keep_samples,
            store.retention.usage: settings.keep_usage,
            store.retention.compositions: settings.keep_compositions,
            store.retention.revoked_tokens: settings.keep_revoked_tokens,
        }
        self._kept = {purge: span for purge, span in kept.items() if span is not None}
        self._every = min([_PASS_SECONDS, *(span.total_seconds() for span in self._kept.values())])
        self._next_pass = time.monotonic()
        self._batches: Iterator[float] = iter(())

    def run_some_batches(self) -> bool:
        """Work for a fraction of a second. Returns True if there is more to do."""
        if time.monotonic() >= self._next_pass:
            self._next_pass, self._batches = float("inf"), self._pass()
        stop_at = time.monotonic() + _SLICE_SECONDS
        for took in self._batches:
            time.sleep(min(took * _SLEEP_FACTOR, _SLICE_SECONDS))
            if time.monotonic() > stop_at:
                return True
        return False

    def _pass(self) -> Iterator[float]:
        """Delete all that is too old, and after each batch yield the seconds that it took."""
        for purge, span in self._kept.items():
            before, after = datetime.now(UTC) - span, None
            what = purge.__name__.replace("_", " ")
            for batch in count():
                began = time.monotonic()
                try:
                    after = self._database.write(purge, before, after)
                except Exception:
                    log.exception("old %s cannot be deleted", what)
                    break
                if after is None:
                    break
                if not batch:
                    log.info("deleting %s from before %s UTC", what, f"{before:%F %T}")
                yield time.monotonic() - began
        self._next_pass = time.monotonic() + self._every
