"""The thread that takes every sweep's steps."""

import logging

from rackweave import store
from rackweave.control.common.periodic import PeriodicTask
from rackweave.control.common.signals import Signals
from rackweave.control.jobs.listening import Listening
from rackweave.control.sweeps import steps
from rackweave.control.user_jobs.folder import JobFolder
from rackweave.store.database import Database
from rackweave.store.outbox import SWEEPS

log = logging.getLogger(__name__)


class SweepScheduler(PeriodicTask):
    def __init__(
        self, database: Database, signals: Signals, folder: JobFolder, listening: Listening
    ) -> None:
        super().__init__(SWEEPS, database, signals)
        self._folder, self._listening = folder, listening

    def run_once(self) -> bool:
        # One step each, so that a sweep with many steps to take holds up no other.
        moved = [self._advance(sweep) for sweep in self.database.read_autocommit(store.sweeps.due)]
        return any(moved)

    def _advance(self, sweep_id: str) -> bool:
        try:
            return self.database.write(
                steps.advance, sweep_id, self._folder, self._listening.since()
            )
        except Exception:
            log.exception("sweep %s cannot go on", sweep_id)
            return False
