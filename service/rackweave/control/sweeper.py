"""One thread that moves every sweep along."""

import logging
import threading
from datetime import UTC, datetime

from rackweave.control import sweeping
from rackweave.control.signals import SWEEPER, Signals
from rackweave.store import sweeps
from rackweave.store.database import Database

log = logging.getLogger(__name__)

_POLL_SECONDS = 1.0


class Sweeper:
    def __init__(self, database: Database, signals: Signals) -> None:
        self._database = database
        self._signals = signals
        self._listening_since = datetime.now(UTC)
        self._wake = threading.Event()
        self._stopping = False
        self._thread = threading.Thread(target=self._run, name="sweeper", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._stopping = True
        self._wake.set()
        self._thread.join()

    def _run(self) -> None:
        with self._signals.listening(SWEEPER, self._wake.set):
            while not self._stopping:
                try:
                    # One move each, so that a sweep with many to make holds up no other.
                    moved = [self._advance(sweep) for sweep in self._database.read(sweeps.due)]
                except Exception:
                    log.exception("the sweeper cannot look for work")
                    moved, self._listening_since = [], datetime.now(UTC)
                if not any(moved):
                    self._wake.wait(_POLL_SECONDS)
                    self._wake.clear()

    def _advance(self, sweep_id: str) -> bool:
        try:
            return self._database.write(sweeping.advance, sweep_id, self._listening_since)
        except Exception:
            log.exception("sweep %s cannot go on", sweep_id)
            return False
