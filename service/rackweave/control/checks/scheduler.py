"""The thread that begins and ends the server's own checks."""

import logging
from collections.abc import Callable
from typing import Any

from rackweave import store
from rackweave.control.checks import steps
from rackweave.control.common.periodic import EventDrivenTask
from rackweave.control.common.signals import Signals
from rackweave.store.database import Database

log = logging.getLogger(__name__)


class CheckScheduler(EventDrivenTask):
    def __init__(self, database: Database, signals: Signals) -> None:
        super().__init__("checks", database, signals)

    def has_work(self) -> bool:
        return self.database.read_autocommit(store.checks.any_wanted)

    def advance(self) -> bool:
        read = self.database.read
        pending = [device.pending_check for device in read(store.checks.pending)]
        running = {p.composition_id: p.gives_way for p in pending if p and p.composition_id}
        for composition_id, gives_way in running.items():
            if read(steps.is_over, composition_id):
                self._take(steps.conclude, composition_id)
            elif gives_way and read(store.queue.any_waiting):
                self._take(steps.interrupt, composition_id, "it gave way to a queued request")
        free_hosts = read(steps.free_hosts)
        begun = [
            self._take(steps.begin, fabric_id, free_hosts[fabric_id])
            for fabric_id in read(store.checks.fabrics_wanting)
            if fabric_id in free_hosts and read(steps.batches, fabric_id)
        ]
        return any(begun)

    def _take(self, step: Callable[..., bool | None], subject_id: str, *more: Any) -> bool:
        try:
            return bool(self.database.write(step, subject_id, *more))
        except Exception:
            log.exception("the check on %s cannot go on", subject_id)
            return False
