"""One thread that moves every array along."""

import logging

from rackweave.control.rounds import RoundsAfterEvents
from rackweave.control.signals import STORAGE, Signals
from rackweave.control.storage import reports
from rackweave.store import volumes
from rackweave.store.database import Database

log = logging.getLogger(__name__)


class Storekeeper(RoundsAfterEvents):
    def __init__(self, database: Database, signals: Signals) -> None:
        super().__init__(STORAGE, database, signals)

    def has_work(self) -> bool:
        return bool(self.database.glance(volumes.array_ids))

    def look(self) -> bool:
        moved = [self._advance(array_id) for array_id in self.database.glance(volumes.array_ids)]
        return any(moved)

    def _advance(self, array_id: str) -> bool:
        try:
            return self.database.write(reports.advance, array_id)
        except Exception:
            log.exception("array %s cannot be tended", array_id)
            return False
