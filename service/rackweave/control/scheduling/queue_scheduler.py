"""The thread that runs the scheduler's passes, without slowing the server's requests."""

import threading
import time

from rackweave import store
from rackweave.control.common.periodic import EventDrivenTask
from rackweave.control.common.signals import Signals
from rackweave.control.scheduling import quotas
from rackweave.control.scheduling.rebooking import Rebooking
from rackweave.control.scheduling.site_inventory import InventoryCache, SiteInventory
from rackweave.store.database import Database
from rackweave.store.outbox import QUEUE
from rackweave.store.transaction import Tx

# Python runs one thread at a time, so this one rests twice as long as it has worked.
_WORK_SECONDS, _REST_PER_WORK = 0.002, 2
# If only the time has changed, a pass is repeated after this many times its duration.
_REPEAT_AFTER, _LONGEST_REPEAT_SECONDS = 20, 10


class QueueScheduler(EventDrivenTask):
    def __init__(self, database: Database, signals: Signals) -> None:
        super().__init__(QUEUE, database, signals)
        self._cache = InventoryCache()
        self._cached_event = 0
        self._fabric_ids: list[str] = []  # The fabrics that the waiting requests could use.
        self._limited_owners: list[tuple[str, str | None]] = []  # Each with a project's id.
        self._last_inputs: object = None
        self._repeat_at = self._rested_at = 0.0
        self._no_rest = threading.Event()

    def stop(self) -> None:
        self._no_rest.set()
        super().stop()

    def has_work(self) -> bool:
        return self.database.read_autocommit(store.queue.any_waiting)

    def advance(self) -> bool:
        began, self._rested_at = time.monotonic(), time.thread_time()
        if began < self._repeat_at and self.database.read(self._is_unchanged):
            return False
        self._repeat_at, any_started = 0, False
        rebooking = self.database.read(self._read)
        for composition, placement in rebooking.book():
            self._rest()
            if placement:
                any_started |= self.database.write(rebooking.start, composition, placement)
        if not self.database.write(rebooking.save):
            return True
        now = time.monotonic()
        self._repeat_at = now + min(_REPEAT_AFTER * (now - began), _LONGEST_REPEAT_SECONDS)
        return any_started

    def _read(self, tx: Tx) -> Rebooking:
        waiting = store.queue.waiting(tx)
        edited = store.queue.edited_since(tx, self._cached_event) if self._cache.fabrics else set()
        for _ in self._cache.refresh(tx, waiting, edited):
            self._rest()
        _, self._cached_event = store.events.id_range(tx)
        site = SiteInventory(self._cache.fabrics.values())
        rebooking = Rebooking(tx, site, waiting)
        allowances = rebooking.schedule.allowances
        self._fabric_ids = list(site.used)
        self._limited_owners = [key for key in allowances if allowances[key].limits]
        self._last_inputs = self._inputs(tx)
        return rebooking

    def _is_unchanged(self, tx: Tx) -> bool:
        """Whether the last pass's inputs are unchanged, as they are after most events."""
        is_edited = store.queue.edited_since(tx, self._cached_event)
        return not is_edited and self._inputs(tx) == self._last_inputs

    def _inputs(self, tx: Tx) -> object:
        return (
            store.queue.last_change(tx),
            {each.id for each in store.reservations.all_bookings(tx)},
            store.free_counts.versions(tx, self._fabric_ids),
            set(store.queue.holders(tx, self._fabric_ids)),
            quotas.allowances_of(tx, self._limited_owners),
        )

    def _rest(self) -> None:
        if (worked := time.thread_time() - self._rested_at) >= _WORK_SECONDS:
            self._no_rest.wait(worked * _REST_PER_WORK)
            self._rested_at = time.thread_time()
