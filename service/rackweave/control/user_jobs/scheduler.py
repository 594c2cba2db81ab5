"""The thread that takes the steps of every user's job, and deletes the files that are too old."""

import logging
import time

from rackweave import store
from rackweave.control.common.periodic import PeriodicTask
from rackweave.control.common.signals import Signals
from rackweave.control.jobs.listening import Listening
from rackweave.control.user_jobs import cleaning, steps
from rackweave.control.user_jobs.folder import JobFolder
from rackweave.settings import ServerSettings
from rackweave.store.database import Database
from rackweave.store.outbox import SWEEPS

log = logging.getLogger(__name__)

_CLEAN_SECONDS = 600


class UserJobScheduler(PeriodicTask):
    def __init__(
        self, database: Database, signals: Signals, settings: ServerSettings, listening: Listening
    ) -> None:
        # What lets a sweep move on, a composition that settles or a run that ends, does so here.
        super().__init__(SWEEPS, database, signals)
        self._folder, self._listening = JobFolder(settings), listening
        self._keep = settings.keep_outputs
        self._clean_every = min(_CLEAN_SECONDS, self._keep.total_seconds() if self._keep else 1e9)
        self._clean_at = time.monotonic()

    def run_once(self) -> bool:
        # One step each, so that a job with many steps to take holds up no other.
        moved = [self._advance(job) for job in self.database.read_autocommit(store.user_jobs.due)]
        if time.monotonic() >= self._clean_at:
            self._clean_at = time.monotonic() + self._clean_every
            cleaning.clean(self.database, self._folder, self._keep)
        return any(moved)

    def _advance(self, job_id: str) -> bool:
        try:
            return self.database.write(steps.advance, job_id, self._folder, self._listening)
        except Exception:
            log.exception("job %s cannot go on", job_id)
            return False
