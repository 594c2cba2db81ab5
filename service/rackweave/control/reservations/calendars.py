"""Finding hosts and devices for a reservation, beside the leases and bookings of its period."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence, Set
from dataclasses import dataclass
from typing import NamedTuple

from rackweave import store
from rackweave.control.reservations import fixed_bookings
from rackweave.control.scheduling import quotas, refusals, site_inventory
from rackweave.control.scheduling.quotas import Allowance, DeviceCounts
from rackweave.domain.compositions.shapes import PlacementRequest
from rackweave.domain.errors import Code, Refusal
from rackweave.domain.identity.projects import LOWEST_PRIORITY
from rackweave.domain.states import BookingKind
from rackweave.placement import NoFit, Placement
from rackweave.placement.queue.booking import UNKNOWN, ids_of
from rackweave.store.records.compositions import CompositionSummary
from rackweave.store.records.scheduling import BookingRecord
from rackweave.store.transaction import Stale, Tx

# Otherwise a reservation for a minute from now would be a way to jump the queue.
_YIELDS_TO_THE_WHOLE_QUEUE_SECONDS = 3600


@dataclass(frozen=True)
class Search:
    """What to look for. The reservation's own bookings are never in its way."""

    reservation: CompositionSummary
    start: float
    end: float
    allowance: Allowance | None = None
    """With one, any models that it allows will do. Otherwise only those that are booked."""
    respects_queue: bool = True
    beside: Sequence[BookingRecord] = ()
    """Bookings that are not stored, but are to be respected."""
    ignored: Callable[[BookingRecord], bool] = lambda _: False
    """Tells which of the stored bookings are not."""

    @property
    def request(self) -> PlacementRequest:
        assert self.reservation.placement_request is not None
        return self.reservation.placement_request


class Found(NamedTuple):
    placement: Placement
    bookings: list[BookingRecord]
    """One for each fabric that the placement touches."""

    @property
    def demand(self) -> DeviceCounts:
        return quotas.count(quotas.devices_of(self.placement))


def search_for(tx: Tx, reservation: CompositionSummary) -> Search:
    """A search for equal devices, for what is left of a reservation's period.

    It starts no sooner than a release that is under way is taken to end.
    """
    start, end = reservation.reserved_period
    return Search(reservation, max(start, tx.now.timestamp() + 1), end)


class Calendar:
    """Some fabrics, with the time at which each host and device is free, and their bookings."""

    def __init__(self, tx: Tx, fabric_ids: Collection[str]) -> None:
        self._tx, self._now = tx, tx.now.timestamp()
        self.site = site_inventory.read(tx, fabric_ids)
        fabrics = self.site.fabrics.values()
        holders = store.queue.holders(tx, fabric_ids)
        self._free_at = site_inventory.free_times(tx.now, fabrics, holders)
        self._fixed = fixed_bookings.on(tx, fabric_ids)
        has_queue = store.queue.any_waiting(tx)
        self._queued = store.bookings.ahead_of(tx, LOWEST_PRIORITY, fabric_ids) if has_queue else []
        self._unreachable = {key for f in fabrics if f.record.error for key in f.holders}
        self._devices = {key: device for f in fabrics for key, device in f.devices.items()}
        self._drives = {key for fabric in fabrics for key in fabric.drives}
        self._host_of_drive = {
            key: host
            for key in self._drives
            if self._devices[key].built_in
            for host in self._devices[key].hosts or ()
        }

    def place(self, search: Search, among: Set[str] | None = None) -> Found | None:
        """Place the reservation, on any hosts and devices or only on those `among`."""
        planner = self.site.planner(self._tx, search.request)
        free = self._available(search) & (planner.usable if among is None else among)
        booked = quotas.count_demand(search.reservation.demand or ())
        if search.allowance is None:
            free -= {k for k, d in self._devices.items() if (d.kind, d.model) not in booked}

        def attempt(withheld: Set[str]) -> Placement:
            found = planner.place(free - withheld - self._unreachable)
            if isinstance(found, NoFit) and self._unreachable:
                found = planner.place(free - withheld)  # A fabric that is down is a last resort.
            if isinstance(found, NoFit):
                raise Refusal(Code.INSUFFICIENT_CAPACITY, "it does not fit")
            return found

        allowance = search.allowance or Allowance()
        try:
            placement = allowance.place_within(attempt, lambda found: found, self.site.models_of)
        except Refusal:
            return None
        found = Found(placement, list(self._bookings(search, ids_of(placement))))
        return found if search.allowance or found.demand == booked else None

    def refusal(self, search: Search) -> Refusal:
        """Explain why `place` found nothing."""
        planner = self.site.planner(self._tx, search.request)
        found = planner.place(self._available(search))
        if isinstance(found, NoFit):
            detail = refusals.refusal(self._tx, search.request, found).detail
            causes = "; ".join(dict.fromkeys(self._causes(search, planner.usable)))
            return Refusal(Code.INSUFFICIENT_CAPACITY, f"{detail} ({causes})" if causes else detail)
        wanted = quotas.count(quotas.devices_of(found))
        if search.allowance and (limit := search.allowance.exceeded_by(wanted)):
            return limit.refusal(wanted)
        return Refusal(Code.INSUFFICIENT_CAPACITY, "the models that were booked are not free")

    def ends(self) -> set[float]:
        """The times at which something comes free."""
        ending = [each for each in (*self._fixed, *self._queued) if each.ends_at]
        ends = {(b.ends_at or 0) + grace for b in ending for grace in (0, b.drive_grace_seconds)}
        return ends | set(self._free_at.values())

    def _respected(self, search: Search) -> Iterator[BookingRecord]:
        own = search.reservation
        is_soon = search.start < self._now + _YIELDS_TO_THE_WHOLE_QUEUE_SECONDS
        queued = [
            each
            for each in (self._queued if search.respects_queue else ())
            if each.priority >= own.priority and each.kind is not BookingKind.FIRST_PICK
            if is_soon or each.kind is BookingKind.FIRM
        ]
        stored = (each for each in (*self._fixed, *queued) if each.composition_id != own.id)
        yield from (each for each in stored if not search.ignored(each))
        yield from search.beside

    def _available(self, search: Search) -> set[str]:
        start, end, respected = search.start, search.end, list(self._respected(search))
        free = {key for key, time in self._free_at.items() if time <= start}
        free = free.difference(*(each.in_the_way(start, end, 0) for each in respected))
        # A host is not given out while one of its own drives is kept.
        free -= {host for drive, host in self._host_of_drive.items() if drive not in free}
        grace = search.reservation.drive_grace_seconds
        return free.difference(*(each.in_the_way(start, end, grace) for each in respected))

    def _causes(self, search: Search, usable: Set[str]) -> Iterator[str]:
        if any(fabric.record.paused for fabric in self.site.used.values()):
            yield "a fabric is paused"
        late = {key: self._free_at[key] for key in usable if self._free_at[key] > search.start}
        if UNKNOWN in late.values():
            yield "some are held with no end"
        if any(time != UNKNOWN for time in late.values()):
            yield "some are leased, or kept after a lease, until later"
        period = search.start, search.end, search.reservation.drive_grace_seconds
        met = [b for b in self._respected(search) if not usable.isdisjoint(b.in_the_way(*period))]
        for booking in met[:3]:
            what = fixed_bookings.describe(booking) if booking.kind.is_fixed else "the queue"
            yield f"some are kept for {what}"

    def _bookings(self, search: Search, ids: Set[str]) -> Iterable[BookingRecord]:
        reservation = search.reservation
        start, end = reservation.reserved_period
        # Nobody may leave data on a booked host's own drives, since that would block the host.
        drives = ids & self._drives | {d for d, host in self._host_of_drive.items() if host in ids}
        for fabric_id, fabric in self.site.fabrics.items():
            if there := ids & fabric.holders.keys():
                yield BookingRecord(
                    fabric_id=fabric_id,
                    kind=BookingKind.RESERVED,
                    composition_id=reservation.id,
                    resource_ids=sorted(there),
                    drive_ids=sorted(drives & fabric.drives),
                    starts_at=start,
                    ends_at=end,
                    drive_grace_seconds=reservation.drive_grace_seconds,
                )


def find(tx: Tx, searches: Sequence[Search], *, lock: bool) -> tuple[Found | None, Calendar]:
    """Try the searches in turn, on more and more fabrics. Also returns the last calendar read.

    With `lock`, what is found stays available until the transaction ends. The caller then holds the
    admission lock.
    """
    for fabric_ids in site_inventory.widening(tx, searches[0].request):
        calendar = Calendar(tx, fabric_ids)
        for search in searches:
            if found := calendar.place(search):
                return _lock_and_confirm(tx, search, found) if lock else found, calendar
    return None, calendar


def _lock_and_confirm(tx: Tx, search: Search, found: Found) -> Found:
    """A request that has seen no reservation yet may claim devices without the admission lock."""
    locked = store.fabrics.lock_all(tx, {each.fabric_id for each in found.bookings})
    if again := Calendar(tx, [fabric.id for fabric in locked]).place(search):
        return again
    raise Stale("the fabric filled up before it was locked")
