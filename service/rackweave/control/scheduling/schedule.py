"""Booking queued requests on a site's inventory, within their projects' quotas."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from datetime import UTC, datetime
from functools import partial

from rackweave import store
from rackweave.control.reservations import fixed_bookings
from rackweave.control.reservations.quota_calendar import QuotaCalendar
from rackweave.control.scheduling import quotas, site_inventory
from rackweave.control.scheduling.quotas import Allowance, DeviceCounts, Limit
from rackweave.control.scheduling.site_inventory import SiteInventory
from rackweave.domain.errors import Code, Refusal
from rackweave.domain.states import BookingKind, WaitsFor
from rackweave.placement import Placement, RequestPlanner
from rackweave.placement.queue.backfill import Start, Timeline
from rackweave.placement.queue.booking import HOST, UNKNOWN, Booking, Request, extra_wait_for
from rackweave.store.records.compositions import CompositionSummary
from rackweave.store.records.scheduling import BookingRecord
from rackweave.store.transaction import Tx

_FAR_DOWN = "it is far down the queue"
_NO_START = Start(UNKNOWN)


class Schedule:
    """Books queued requests on a timeline. Only the constructor reads the database.

    Call `book` for each of `requests`, in the order of the queue, and then store `records`.
    `ends` tries out other ends for the leases of running compositions.
    """

    def __init__(
        self,
        tx: Tx,
        site: SiteInventory,
        requests: Sequence[CompositionSummary],
        ends: Mapping[str, datetime | None] = {},
    ) -> None:
        self._now, self._site = tx.now, site
        self._requests = {each.id: each for each in requests}
        self._planners = {
            each.id: site.planner(tx, each.placement_request)
            for each in requests
            if each.placement_request
        }
        self.allowances = quotas.allowances_of(tx, ((r.project_id, r.owner) for r in requests))
        self.holders = store.queue.holders(tx, site.used)
        self._fabric_of = {key: name for name, f in site.used.items() for key in f.holders}
        self._drives = {key for fabric in site.used.values() for key in fabric.drives}
        self._unreachable = {k for f in site.used.values() if f.record.error for k in f.holders}
        self.timeline = self._timeline(ends)
        has_fixed = store.queue.outlook(tx).has_fixed()
        self._fixed = fixed_bookings.on(tx, site.used) if has_fixed else []
        self.respect(self._fixed)
        limited = {key for (key, _), each in self.allowances.items() if has_fixed and each.limits}
        self._quota_calendars = {
            key: QuotaCalendar(tx, store.projects.get(tx, key))
            for key in limited
            if store.reservations.counts(tx, key)[1]
        }
        # For both of these kinds of booking: each id, with the highest priority that wants it.
        self._unbooked: dict[str, int] = {}
        self._first_picks: dict[str, int] = {}
        # The planners whose ids are in one of those already. True stands for `_unbooked`.
        self._covered: set[tuple[RequestPlanner, bool]] = set()

    def _timeline(self, ends: Mapping[str, datetime | None]) -> Timeline:
        fabrics = self._site.used.values()
        free_at = site_inventory.free_times(self._now, fabrics, self.holders, ends)
        kinds = {key: d.kind.value for fabric in fabrics for key, d in fabric.devices.items()}
        kinds = dict.fromkeys(free_at, HOST) | kinds
        return Timeline(self._now.timestamp(), free_at, kinds, self._drives)

    def respect(self, bookings: Iterable[BookingRecord]) -> None:
        """Take stored bookings as they are, instead of booking their requests again."""
        for each in bookings:
            if each.kind is BookingKind.UNBOOKED:
                self.timeline.kept.update(each.resource_ids)
            elif each.kind is not BookingKind.FIRST_PICK:
                end, is_firm = each.ends_at or UNKNOWN, each.kind is not BookingKind.OPEN
                ids, grace = set(each.resource_ids), each.drive_grace_seconds
                is_window = each.kind is BookingKind.MAINTENANCE
                booking = Booking(
                    each.starts_at, end, ids, grace, is_firm, is_maintenance=is_window
                )
                self.timeline.bookings.append(booking)

    def book(self, composition: CompositionSummary) -> Start:
        """Book a request, and note in its record why it waits and until when."""
        planner = self._planners[composition.id]
        if not planner.usable:
            why = "it no longer fits, even with everything free"
            return note_waiting(composition, WaitsFor.ADMIN, why)
        allowance = self.allowances[composition.project_id, composition.owner]
        before_it = allowance.snapshot()  # So that it does not count as ahead of itself.
        place = partial(self._place, planner, before_it)
        demand = quotas.count_demand(composition.demand or ())
        exceeded = before_it.exceeded_by(demand)
        waits_for = _waits_for(exceeded, demand)
        if waits_for is not WaitsFor.ADMIN:
            only_personal = waits_for is WaitsFor.PERSON_QUOTA
            allowance.promise(composition.owner, demand, only_personal=only_personal)
        # Another model, or a drive that the project has kept, may bring it within its quotas.
        if exceeded and not ((exceeded.quota.model or exceeded.kept) and place(planner.usable)):
            # It books nothing, since a project must not block the pool with what it may not have.
            return note_waiting(composition, waits_for, exceeded.refusal(demand).detail)

        seconds = composition.lease_seconds or UNKNOWN
        waited = (self._now - (composition.could_start_at or self._now)).total_seconds()
        extra_wait, grace = extra_wait_for(seconds, waited), composition.drive_grace_seconds
        use = self._quota_calendars.get(composition.project_id)
        closed = [each[1:] for each in use.closed_periods(composition.owner, demand)] if use else []
        request = Request(
            planner.need, planner.usable, seconds, place, extra_wait, grace, composition.id, closed
        )
        is_far_down = self.timeline.bookings_left <= 0
        if is_far_down and (planner, True) in self._covered:
            start, why = Start(UNKNOWN), _FAR_DOWN  # An equal request ahead of it could not start.
        else:
            why = _FAR_DOWN if is_far_down else self._why_it_waits(request)
            start = self.timeline.book(request)
        if use and start.time != UNKNOWN:
            use.add(composition.owner, demand, start.time, start.time + seconds)
        if start.placement:
            why = "its turn has come"
        elif (planner, is_far_down) not in self._covered:
            self._covered.add((planner, is_far_down))
            ids = planner.usable if is_far_down else planner.usable - self.timeline.free
            wanted = self._unbooked if is_far_down else self._first_picks
            wanted |= dict.fromkeys(ids - wanted.keys(), composition.priority)
        if start.could_start_now:
            why = "it would be split now, and fewer chassis will soon do"
            composition.could_start_at = composition.could_start_at or self._now
        return note_waiting(composition, WaitsFor.CAPACITY, why, start)

    def _why_it_waits(self, request: Request) -> str:
        free = self.timeline.free & request.usable
        if lacking := self.timeline.lacking(request, free):
            needed = request.counts
            return "; ".join(f"waiting for {needed[k]} {k}, {n} free" for k, n in lacking.items())
        now = self._now.timestamp()
        if not request.is_open(now):
            return "its lease would use quota that a reservation needs"
        for each in self._fixed:
            if not free.isdisjoint(each.in_the_way(now, now + request.seconds, request.grace)):
                return f"its lease would run into {fixed_bookings.describe(each)}"
        if free != self.timeline.available_now(request):
            return "what is free is kept for requests ahead of it in the queue"
        return "enough is free, but not where or how it was asked for"

    def _place(
        self, planner: RequestPlanner, allowance: Allowance, free: Set[str]
    ) -> Placement | None:
        def attempt(withheld: Set[str]) -> Placement:
            found = planner.place(free - withheld - self._unreachable)
            if not isinstance(found, Placement) and not self._unreachable.isdisjoint(free):
                found = planner.place(free - withheld)  # A fabric that is down is a last resort.
            if not isinstance(found, Placement):
                raise Refusal(Code.INSUFFICIENT_CAPACITY, "it does not fit")
            return found

        try:
            return allowance.place_within(attempt, lambda found: found, self._site.models_of)
        except Refusal:
            return None

    def records(self) -> Iterator[BookingRecord]:
        """Yield the bookings as records, one for each fabric that a booking touches."""
        for booking in self.timeline.bookings:
            if booking.request is None:
                continue
            for fabric_id, ids in self._by_fabric(booking.ids).items():
                yield BookingRecord(
                    fabric_id=fabric_id,
                    kind=BookingKind.FIRM if booking.is_firm else BookingKind.OPEN,
                    composition_id=booking.request.id,
                    priority=self._requests[booking.request.id].priority,
                    resource_ids=ids,
                    drive_ids=[key for key in ids if key in self._drives],
                    starts_at=booking.start if booking.start > self._now.timestamp() else 0,
                    ends_at=None if booking.end == UNKNOWN else booking.end,
                    drive_grace_seconds=booking.grace,
                )
        yield from self._shared(BookingKind.UNBOOKED, self._unbooked)
        yield from self._shared(BookingKind.FIRST_PICK, self._first_picks)

    def _shared(self, kind: BookingKind, priorities: Mapping[str, int]) -> Iterator[BookingRecord]:
        for priority in set(priorities.values()):
            wanted = (key for key in priorities if priorities[key] == priority)
            for fabric_id, ids in self._by_fabric(wanted).items():
                yield BookingRecord(
                    fabric_id=fabric_id, kind=kind, priority=priority, resource_ids=ids
                )

    def _by_fabric(self, ids: Iterable[str]) -> dict[str, list[str]]:
        found = defaultdict(list)
        for key in sorted(ids):
            found[self._fabric_of[key]].append(key)
        return found


def _waits_for(exceeded: Limit | None, demand: DeviceCounts) -> WaitsFor:
    if exceeded is None:
        return WaitsFor.CAPACITY
    if quotas.under(exceeded.quota, demand) > exceeded.quota.count:
        return WaitsFor.ADMIN
    return WaitsFor.PERSON_QUOTA if exceeded.is_personal else WaitsFor.QUOTA


def note_waiting(
    composition: CompositionSummary, waits_for: WaitsFor, reason: str, start: Start = _NO_START
) -> Start:
    composition.waits_for, composition.reason = waits_for, reason
    is_known = start.time != UNKNOWN
    composition.expected_start = datetime.fromtimestamp(start.time, UTC) if is_known else None
    return start
