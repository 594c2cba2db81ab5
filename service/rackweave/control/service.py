"""The control plane as one thing to open, run and close."""

import logging
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from datetime import timedelta

from rackweave.control.checks.scheduler import CheckScheduler
from rackweave.control.common.relay import Relay
from rackweave.control.common.signals import Signals
from rackweave.control.identity import admin_token
from rackweave.control.identity.last_use import LastUse
from rackweave.control.jobs.listening import Listening
from rackweave.control.notifications.sender import Sender
from rackweave.control.operations.housekeeping import Housekeeping
from rackweave.control.reconciler.dispatcher import Reconciler
from rackweave.control.reservations.scheduler import ReservationScheduler
from rackweave.control.scheduling.queue_scheduler import QueueScheduler
from rackweave.control.sweeps.scheduler import SweepScheduler
from rackweave.control.user_jobs.folder import JobFolder
from rackweave.control.user_jobs.scheduler import UserJobScheduler
from rackweave.control.volumes.scheduler import ArrayScheduler
from rackweave.domain.errors import Code, Refusal
from rackweave.settings import ServerSettings
from rackweave.store import migrate
from rackweave.store.backup import backups
from rackweave.store.database import Database, ping

log = logging.getLogger(__name__)


class Service:
    def __init__(self, settings: ServerSettings) -> None:
        self.settings = settings
        self.signals = Signals()
        self.database = Database(settings.database, self.signals.publish, settings.lease_seconds)
        self.reconciler = Reconciler(self.database, self.signals, settings)
        self.agent_timeout = timedelta(seconds=settings.agent_timeout_seconds)
        self.listening = Listening(self.agent_timeout)
        self.job_folder = JobFolder(settings)
        self.last_use = LastUse(self.database)
        self.sender = Sender(self.database, self.signals, settings)

    @contextmanager
    def running(self) -> Iterator[None]:
        with ExitStack() as stack:
            stack.callback(self.database.close)
            try:
                self.settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
            except OSError as error:
                why = f"cannot be used as a folder: {error.strerror}"
                raise Refusal.of_field(
                    "RACKWEAVE_DATA_DIR", f"{self.settings.data_dir} {why}"
                ) from None
            stack.enter_context(self.database.served())
            migrate.upgrade(self.database, back_up=self._back_up)
            log.info("the database is %s", self.database)
            admin_token.set_up(self.database, self.settings)
            for part in (
                *(() if self.database.is_sqlite else [Relay(self.database, self.signals)]),
                self.reconciler,
                self.sender,
                Housekeeping(
                    self.database, self.signals, self.settings, self.listening, self.last_use
                ),
                ArrayScheduler(self.database, self.signals),
                QueueScheduler(self.database, self.signals),
                ReservationScheduler(self.database, self.signals),
                SweepScheduler(self.database, self.signals, self.job_folder, self.listening),
                CheckScheduler(self.database, self.signals),
                UserJobScheduler(self.database, self.signals, self.settings, self.listening),
            ):
                part.start()
                stack.callback(part.stop)
            yield

    def _back_up(self, revision: str) -> None:
        path = self.settings.data_dir / f"before-upgrade-{revision}.gz"
        backups.save(self.database, path)
        log.info("the database was backed up to %s before its migration", path)

    def check_ready(self) -> None:
        if self.signals.closed:
            raise Refusal(Code.UNAVAILABLE, "the server is stopping")
        self.database.read_autocommit(ping)
