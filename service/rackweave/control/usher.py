"""One thread that moves the queue along."""

from rackweave.control import queueing
from rackweave.control.rounds import RoundsAfterEvents
from rackweave.control.signals import QUEUE, Signals
from rackweave.store import compositions
from rackweave.store.database import Database


class Usher(RoundsAfterEvents):
    def __init__(self, database: Database, signals: Signals) -> None:
        super().__init__(QUEUE, database, signals)

    def has_work(self) -> bool:
        return self.database.glance(compositions.any_queued)

    def look(self) -> bool:
        return self.database.write(queueing.advance)
