"""One thread that moves every sweep along."""

import logging

from rackweave.control import sweeping
from rackweave.control.rounds import Rounds
from rackweave.control.signals import SWEEPER, Signals
from rackweave.store import sweeps
from rackweave.store.database import Database

log = logging.getLogger(__name__)


class Sweeper(Rounds):
    def __init__(self, database: Database, signals: Signals) -> None:
        super().__init__(SWEEPER, database, signals)

    def round(self) -> bool:
        # One move each, so that a sweep with many to make holds up no other.
        moved = [self._advance(sweep) for sweep in self.database.glance(sweeps.due)]
        return any(moved)

    def _advance(self, sweep_id: str) -> bool:
        try:
            return self.database.write(sweeping.advance, sweep_id, self.listening_since)
        except Exception:
            log.exception("sweep %s cannot go on", sweep_id)
            return False
