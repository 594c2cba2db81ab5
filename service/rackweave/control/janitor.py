"""The chores that only the passing of time brings about."""

import logging
import threading
import time
from datetime import timedelta

from rackweave.control import idempotency, running
from rackweave.store import runners
from rackweave.store.database import Database

log = logging.getLogger(__name__)

_ROUND_SECONDS = 1.0
_PURGE_SECONDS = 600


class Janitor:
    def __init__(self, database: Database, agent_patience: timedelta) -> None:
        self._database = database
        self._patience = agent_patience
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, name="janitor", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        self._thread.join()

    def _run(self) -> None:
        listening_since = next_purge = time.monotonic()
        while not self._stopping.wait(_ROUND_SECONDS):
            try:
                silent = self._database.read(runners.gone_silent)
                # While we or the database were down, no agent could have been heard.
                if time.monotonic() - listening_since > self._patience.total_seconds():
                    for benchmark_id in silent:
                        self._database.write(
                            running.give_up_on_the_silent, benchmark_id, self._patience
                        )
                if time.monotonic() >= next_purge:
                    self._database.write(idempotency.forget_old)
                    next_purge = time.monotonic() + _PURGE_SECONDS
            except Exception:
                log.exception("housekeeping failed")
                listening_since = time.monotonic()
