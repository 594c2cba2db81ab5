"""One thread that moves the queue along."""

import time

from rackweave.control import queueing
from rackweave.control.rounds import Rounds
from rackweave.control.signals import QUEUE, Signals
from rackweave.store import compositions, events
from rackweave.store.database import Database

# For a change that was committed out of the order of its event, and for the passing of time.
_LONGEST_PAUSE_SECONDS = 10


class Usher(Rounds):
    """A look at the queue reads the whole site, so it is taken only once something has happened."""

    def __init__(self, database: Database, signals: Signals) -> None:
        super().__init__(QUEUE, database, signals)
        self._last_event = 0
        self._next_look = 0.0

    def round(self) -> bool:
        if not self.database.read(compositions.any_queued):
            return False
        latest = self.database.read(events.latest)
        if latest == self._last_event and time.monotonic() < self._next_look:
            return False
        started = self.database.write(queueing.advance)
        self._last_event, self._next_look = latest, time.monotonic() + _LONGEST_PAUSE_SECONDS
        return started
