"""The threads that empty the outbox: one that finds work, and one for each route that has some."""

import logging
import threading
import time
from datetime import timedelta

from rackweave import store
from rackweave.control.common.periodic import PeriodicTask
from rackweave.control.common.signals import Signals
from rackweave.control.notifications import attention_reports, deliveries
from rackweave.control.notifications.attempts import Attempt, Envelope
from rackweave.control.notifications.route_secrets import RouteSecrets
from rackweave.settings import ServerSettings
from rackweave.store.database import Database
from rackweave.store.outbox import NOTIFICATIONS

log = logging.getLogger(__name__)

# A concern that comes and goes is reported once in this many checks at most.
_QUIET_CHECKS = 30
_BACKOFF_FACTOR = 10  # Times RACKWEAVE_RETRY_SECONDS, which is meant for a fabric next door.


class Sender(PeriodicTask):
    def __init__(self, database: Database, signals: Signals, settings: ServerSettings) -> None:
        super().__init__(NOTIFICATIONS, database, signals)
        self.secrets = RouteSecrets(settings, is_the_only_server=database.is_sqlite)
        self._settings = settings
        self._workers: dict[str, threading.Thread] = {}
        self._next_attention_check: float | None = None

    def attempt(self, envelope: Envelope) -> Attempt:
        public_url = self._settings.public_url
        return Attempt(envelope, self.secrets, str(public_url) if public_url else None)

    def run_once(self) -> bool:
        routes = self.database.read_autocommit(store.deliveries.due_by_route)
        self._workers = {key: each for key, each in self._workers.items() if each.is_alive()}
        for route_id, has_work in routes.items():
            if has_work and route_id not in self._workers:
                worker = threading.Thread(target=self._work, args=[route_id], daemon=True)
                worker.start()
                self._workers[route_id] = worker
        if self._next_attention_check is None:
            # After an outage every agent looks silent, until it has had time to call in again.
            delay = self._settings.attention_seconds if routes else 0
            self._next_attention_check = time.monotonic() + delay
        if routes and time.monotonic() >= self._next_attention_check:
            self._check_attention()
        return False

    def stop(self) -> None:
        super().stop()
        for worker in self._workers.values():
            worker.join()

    def _check_attention(self) -> None:
        interval = self._settings.attention_seconds
        self._next_attention_check = time.monotonic() + interval
        quiet = timedelta(seconds=_QUIET_CHECKS * interval)
        if self.database.read(attention_reports.is_due, quiet):
            self.database.write(attention_reports.report, quiet)

    def _work(self, route_id: str) -> None:
        try:
            while not self._stopping.is_set() and self._send_next(route_id):
                pass
        except Exception:
            log.exception("the notifications of %s cannot be sent", route_id)

    def _send_next(self, route_id: str) -> bool:
        """Send one message, with no transaction open meanwhile. False if none is due."""
        claim = self.database.write(deliveries.claim_next, route_id)
        if claim and claim.envelope:
            attempt = self.attempt(claim.envelope)
            while not attempt.has_ended(self._stopping.is_set(), wait=0.1):
                pass
            error, route = attempt.error, claim.envelope.route
            if error and error != route.error:
                log.warning("the notification route %s is failing: %s", route.name, error)
            backoff = _BACKOFF_FACTOR * self._settings.retry_seconds
            self.database.write(deliveries.record_outcome, claim.delivery, error, backoff)
        return claim is not None
