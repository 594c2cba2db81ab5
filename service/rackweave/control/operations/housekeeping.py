"""The thread that acts on time-outs and deadlines, and deletes old rows."""

import logging
from datetime import UTC, datetime, timedelta

from rackweave import store
from rackweave.control.common.periodic import PeriodicTask
from rackweave.control.common.signals import Signals
from rackweave.control.compositions import leasing
from rackweave.control.drives import deadlines
from rackweave.control.identity import revocation
from rackweave.control.identity.last_use import LastUse
from rackweave.control.jobs import reports
from rackweave.control.jobs.listening import Listening
from rackweave.control.operations.retention import Retention
from rackweave.settings import ServerSettings
from rackweave.store.database import Database

log = logging.getLogger(__name__)


class Housekeeping(PeriodicTask):
    def __init__(
        self,
        database: Database,
        signals: Signals,
        settings: ServerSettings,
        listening: Listening,
        last_use: LastUse,
    ) -> None:
        super().__init__("housekeeping", database, signals)
        self._listening, self._last_use = listening, last_use
        self._warning = timedelta(seconds=settings.release_warning_seconds)
        self._retention = Retention(database, settings)

    def run_once(self) -> bool:
        for job_id in self.database.read(store.runners.expired_job_ids):
            began = datetime.now(UTC)
            self.database.write(reports.give_up_on_silent_agents, job_id, self._listening, began)
        for composition_id in self.database.read(store.compositions.due_for_review):
            try:
                self.database.write(leasing.review, composition_id, self._warning)
            except Exception:
                log.exception("the lease of %s cannot be reviewed", composition_id)
        self._last_use.save()
        if token_ids := self.database.read(store.tokens.ended_ids):
            self.database.write(revocation.end_tokens, token_ids)
        for account_id in self.database.read(store.owned_work.owners_without_access):
            self.database.write(revocation.cancel_barred_work, account_id)
        if drive_ids := self.database.read(store.drives.due_a_warning):
            self.database.write(deadlines.warn, drive_ids)
        for drive_id in self.database.read(store.drives.past_their_grace):
            self.database.write(deadlines.end_grace, drive_id)
        for drive_id in self.database.read(deadlines.overdue_erasures):
            self.database.write(deadlines.time_out_erasure, drive_id)
        return self._retention.run_some_batches()
