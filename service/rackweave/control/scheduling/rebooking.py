"""A scheduler pass: booking the whole queue again, and starting the requests whose turn has come.

The pass reads one snapshot and computes with no transaction open. Meanwhile requests go on obeying
the stored bookings, so each of its writes first checks what has happened since the snapshot.
"""

import time
from collections.abc import Iterator, Sequence

from rackweave import store
from rackweave.control.compositions import intent
from rackweave.control.reservations import moving
from rackweave.control.scheduling import admission, planning, site_inventory
from rackweave.control.scheduling.schedule import Schedule, note_waiting
from rackweave.control.scheduling.site_inventory import SiteInventory
from rackweave.domain.errors import Refusal
from rackweave.domain.states import BookingKind, CompositionState, WaitsFor
from rackweave.placement import Placement
from rackweave.placement.queue.booking import UNKNOWN, ids_of
from rackweave.store.records.compositions import CompositionSummary
from rackweave.store.records.scheduling import BookingRecord
from rackweave.store.transaction import Tx

# After this much CPU time, the remaining requests are treated like those past the last booking.
_CPU_SECONDS = 0.5


class Rebooking:
    def __init__(self, tx: Tx, site: SiteInventory, waiting: Sequence[CompositionSummary]) -> None:
        self._site, self._waiting = site, waiting
        self.schedule = Schedule(tx, site, waiting)
        self._barred = store.owned_work.barred_from_starting(tx)
        self._stored_ids = store.bookings.ids(tx)
        self._started: set[str] = set()

    def book(self) -> Iterator[tuple[CompositionSummary, Placement | None]]:
        """Book and yield each request in turn, with its placement if it can start now."""
        seconds_left = _CPU_SECONDS
        for composition in self._waiting:
            if why := self._barred.get(composition.id):
                note_waiting(composition, WaitsFor.ADMIN, why)
                continue
            began = time.thread_time()
            start = self.schedule.book(composition)
            if (seconds_left := seconds_left - (time.thread_time() - began)) < 0:
                self.schedule.timeline.bookings_left = 0
            yield composition, start.placement

    def start(self, tx: Tx, booked: CompositionSummary, placement: Placement) -> bool:
        """Start a request on what it was booked on. False if the snapshot is out of date."""
        tx.lock_admission()
        queue, known = store.queue.waiting_ids(tx), [each.id for each in self._waiting]
        if booked.id not in queue or booked.id in store.owned_work.barred_from_starting(tx):
            return False
        if not set(queue[: queue.index(booked.id)]) <= set(known[: known.index(booked.id)]):
            return False  # Another request has got ahead of it.
        composition = store.compositions.load(tx, booked.id)
        project = store.projects.get(tx, booked.project_id)
        terms = admission.Terms(project, booked.owner, booked.priority, booked.lease_seconds)
        outlook = store.queue.outlook(tx)
        allowance = admission.allowance_for(tx, terms, outlook)
        is_over_quota = allowance.exceeded_by_placement(placement)
        request = composition.placement_request
        if request is None or is_over_quota or composition.lease_seconds != booked.lease_seconds:
            return False
        ids = ids_of(placement)
        fabric_ids = [key for key, f in self._site.used.items() if ids & f.holders.keys()]
        try:
            choice = planning.choose_among(tx, request, ids, fabric_ids)
            if outlook.has_fixed():  # One may have been added since the snapshot.
                moving.make_way(tx, terms.holds(tx, choice.records))
        except Refusal as refusal:  # The fabric has changed. The request keeps its booking.
            booked.reason, booked.expected_start = refusal.detail, None
            return False
        intent.start(tx.now, composition, choice)
        intent.record_request(tx, None, "composition.admitted", composition)
        store.compositions.save(tx, composition)
        store.bookings.delete(tx, *store.bookings.of_requests(tx, [booked.id]))
        self._started.add(booked.id)
        return True

    def save(self, tx: Tx) -> bool:
        """Replace the stored bookings. If they have gone stale, keep them and return False."""
        tx.lock_admission()
        stored, queue = store.bookings.everything(tx), set(store.queue.waiting_ids(tx))
        new = [
            r for r in self.schedule.records() if r.composition_id in queue or not r.composition_id
        ]
        # Another server's scheduler, or a renewal, may have stored something more recent.
        gone = self._stored_ids.keys() - {each.id for each in stored}
        if any(self._stored_ids[key] not in self._started for key in gone):
            return False
        if self._clashes_with_new_holders(tx, new):
            return False
        # A request that has joined since may rely on what was set aside for those like it.
        has_newcomers = not queue <= {each.id for each in self._waiting}
        replaced = [
            each
            for each in stored
            if each.id in self._stored_ids
            and not (has_newcomers and each.kind is BookingKind.UNBOOKED)
        ]
        wanted, present = {each.content for each in new}, {each.content for each in stored}
        store.bookings.delete(tx, *(each for each in replaced if each.content not in wanted))
        store.bookings.save(tx, *(each for each in new if each.content not in present))
        store.queue.save_estimates(tx, self._waiting)
        return True

    def _clashes_with_new_holders(self, tx: Tx, new: Sequence[BookingRecord]) -> bool:
        """Whether a claim or a renewal since the snapshot is in the way of a new booking."""
        firm = [each for each in new if each.kind is BookingKind.FIRM]
        holders = store.queue.holders(tx, {each.fabric_id for each in firm})
        for holder in set(holders) - set(self.schedule.holders):
            if holder.state is CompositionState.RELEASING or holder.id in self._started:
                continue
            nodes = store.compositions.load(tx, holder.id).nodes
            held = {d.id for node in nodes for d in node.devices} | {node.host_id for node in nodes}
            end = holder.expires_at.timestamp() if holder.expires_at else UNKNOWN
            if any(r.starts_at < end and not held.isdisjoint(r.resource_ids) for r in firm):
                return True
        return False


def advance(tx: Tx) -> int:
    """Run a whole pass in the caller's transaction, for a dry run. Returns how many started."""
    tx.lock_admission()
    waiting = store.queue.waiting(tx)
    site = site_inventory.read(tx, site_inventory.versions_for(tx, waiting))
    rebooking = Rebooking(tx, site, waiting)
    started = [found and rebooking.start(tx, each, found) for each, found in rebooking.book()]
    rebooking.save(tx)
    return sum(map(bool, started))
