"""What requests do to the queue: joining it, and extending a lease that it may be waiting for.

Each books only what it must, beside the stored bookings, so its cost does not grow with the
length of the queue. `rebooking.py` later books the whole queue again.
"""

from collections.abc import Set
from datetime import UTC, datetime

from rackweave import store
from rackweave.control.events import events
from rackweave.control.reservations import moving
from rackweave.control.reservations.quota_calendar import QuotaCalendar
from rackweave.control.scheduling import planning, quotas, refusals, site_inventory
from rackweave.control.scheduling.admission import Terms
from rackweave.control.scheduling.quotas import Allowance, DeviceCounts
from rackweave.control.scheduling.schedule import Schedule
from rackweave.control.scheduling.site_inventory import FABRICS_TRIED, SiteInventory
from rackweave.domain.common import durations
from rackweave.domain.compositions.shapes import PlacementRequest
from rackweave.domain.errors import Code, Refusal
from rackweave.domain.identity.access import Principal
from rackweave.domain.states import BookingKind, WaitsFor
from rackweave.placement import NoFit, Placement
from rackweave.store.outbox import QUEUE
from rackweave.store.records.compositions import CompositionRecord
from rackweave.store.records.identity import ProjectRecord
from rackweave.store.records.scheduling import BookingRecord
from rackweave.store.transaction import Tx

_MOST_OF_A_PROJECT = 500
_MOST_IN_ALL = 2000


def join(
    tx: Tx,
    who: Principal,
    project: ProjectRecord,
    composition: CompositionRecord,
    asked: PlacementRequest,
) -> None:
    """Save a new composition as queued, with its booking. The caller has locked admission."""
    request = planning.resolve(tx, asked)
    site, demand = fit_to_empty_site(tx, project, composition.owner, request)
    waiting = store.queue.lengths(tx, project.id, composition.priority)
    if waiting.of_project >= _MOST_OF_A_PROJECT:
        message = f"project {project.name} already has {_MOST_OF_A_PROJECT} requests waiting"
        raise Refusal.of_field("queue", message, Code.IN_USE)
    if waiting.total >= _MOST_IN_ALL:
        raise Refusal.of_field("queue", f"{_MOST_IN_ALL:,} requests are waiting", Code.IN_USE)
    if not waiting.total:
        store.bookings.delete_everything(tx)  # These are left from an earlier queue.
    composition.shape, composition.placement_request = request.shape, request
    composition.demand = [(kind, model, count) for (kind, model), count in demand.items()]

    schedule = Schedule(tx, site, [composition])
    allowance = schedule.allowances[project.id, composition.owner]
    allowance.promise_to_queue(tx, project.id, composition.priority)
    stored = store.bookings.ahead_of(tx, composition.priority, site.used)
    schedule.respect(stored)
    schedule.timeline.bookings_left -= waiting.ahead_for_capacity
    start = schedule.book(composition)
    store.compositions.save(tx, composition)
    present = {each.content for each in stored}
    store.bookings.save(tx, *(r for r in schedule.records() if r.content not in present))
    events.record(tx, who, "composition.queued", composition, composition.reason or "")
    if start.placement or waiting.ahead < waiting.total or len(site.fabrics) >= FABRICS_TRIED:
        tx.announce(QUEUE)  # Otherwise the scheduler would only arrive at the same bookings.


def fit_to_empty_site(
    tx: Tx, project: ProjectRecord, owner: str | None, request: PlacementRequest
) -> tuple[SiteInventory, DeviceCounts]:
    """Find a few fabrics that could hold a resolved request, and the devices that it would take.

    This refuses a request that could not be met however long it waited.
    """
    for fabric_ids in site_inventory.widening(tx, request):
        site = site_inventory.read(tx, fabric_ids)
        try:
            return site, _demand(tx, site, Allowance.unused(project, owner), request)
        except Refusal as refusal:
            last = refusal
    raise last


def _demand(
    tx: Tx, site: SiteInventory, allowance: Allowance, request: PlacementRequest
) -> DeviceCounts:
    planner = site.planner(tx, request)
    everything = {key for fabric in site.fabrics.values() for key in fabric.holders}

    def attempt(withheld: Set[str]) -> Placement:
        if isinstance(found := planner.place(everything - withheld), NoFit):
            refusal = refusals.refusal(tx, request, found)
            why = f"it would not fit even with everything free: {refusal.detail}"
            raise Refusal(refusal.code, why, **refusal.facts)
        return found

    found = allowance.place_within(attempt, lambda found: found, site.models_of)
    return quotas.count(quotas.devices_of(found))


def extend_lease(tx: Tx, composition: CompositionRecord, end: datetime | None) -> None:
    """Make way for a lease's new end, by moving bookings to other devices at the same times.

    This refuses if a request in the queue would be delayed, or if the lease would run into a
    reservation or a maintenance window. The caller has locked admission.
    """
    extends = composition.expires_at is not None and (end is None or end > composition.expires_at)
    if not extends or not ((outlook := store.queue.outlook(tx)).has_queue or outlook.has_fixed()):
        return
    project = store.projects.get(tx, composition.project_id)
    seconds = (end - tx.now).total_seconds() if end else None
    terms = Terms(project, composition.owner, composition.priority, seconds)
    if outlook.has_fixed(before=terms.drives_end(tx)):
        _require_quota_beside_reservations(tx, terms, composition)
        hosts = [node.host for node in composition.nodes]
        moving.make_way(tx, terms.holds(tx, [*hosts, *composition.devices]))
    if not outlook.has_queue:
        return
    held = {d.id for d in composition.devices} | {node.host.id for node in composition.nodes}
    fabric_ids = {node.host.fabric_id for node in composition.nodes}
    clashing = [
        each
        for each in store.bookings.ahead_of(tx, composition.priority, fabric_ids)
        if each.kind is not BookingKind.FIRST_PICK
        and held.intersection(terms.clashes(tx.now.timestamp(), each))
    ]
    has_unknown_start = any(each.kind is not BookingKind.FIRM for each in clashing)
    if has_unknown_start or _holds_awaited_quota(tx, project, composition):
        message = "that would delay a request in the queue, which may need what this one holds"
        raise Refusal(Code.INSUFFICIENT_CAPACITY, message)
    if clashing:
        _move_bookings(tx, clashing, composition, end)


def _require_quota_beside_reservations(tx: Tx, terms: Terms, holder: CompositionRecord) -> None:
    use = QuotaCalendar(tx, terms.project, besides=holder.id)
    closed = use.closed_periods(holder.owner, quotas.count(holder.devices))
    if first := min(closed, key=lambda period: period[1], default=None):
        limit, start, _ = first
        if start < terms.end(tx):
            message = f"a reservation needs that part of the quota of {limit.quota.subject}"
            raise moving.too_long(message, start - tx.now.timestamp(), Code.QUOTA_EXCEEDED)


def _holds_awaited_quota(tx: Tx, project: ProjectRecord, composition: CompositionRecord) -> bool:
    """Whether a queued request waits for a quota of the project that this composition uses.

    A person's own quota does not count: they are free to delay their own requests.
    """
    if not project.quotas:
        return False
    allowance = Allowance.of(tx, project, owner=None)
    allowance.promise_to_queue(tx, project.id, composition.priority)
    demands = store.queue.demands(tx, project.id, composition.priority)
    awaited = [quotas.count_demand(d.devices) for d in demands if d.waits_for is WaitsFor.QUOTA]
    return any(
        limit.used + limit.promised > limit.quota.count
        and quotas.under(limit.quota, quotas.count(composition.devices))
        and any(quotas.under(limit.quota, demand) for demand in awaited)
        for limit in allowance.limits
    )


def _move_bookings(
    tx: Tx, clashing: list[BookingRecord], holder: CompositionRecord, end: datetime | None
) -> None:
    by_start = sorted(clashing, key=lambda each: each.starts_at)
    starts = {each.composition_id: each.starts_at for each in by_start if each.composition_id}
    requests = [store.compositions.get(tx, key) for key in starts]
    old = store.bookings.of_requests(tx, starts)
    site = site_inventory.read(tx, {each.fabric_id for each in old})
    schedule = Schedule(tx, site, requests, {holder.id: end})
    stored = store.bookings.ahead_of(tx, min(each.priority for each in requests), site.fabrics)
    schedule.respect(r for r in stored if r.composition_id and r.composition_id not in starts)
    for request in requests:
        if schedule.book(request).time > (start := max(starts[request.id], tx.now.timestamp() + 1)):
            turn, longest = datetime.fromtimestamp(start, UTC), start - tx.now.timestamp() - 1
            raise Refusal(
                Code.INSUFFICIENT_CAPACITY,
                f"that would delay a request in the queue, whose turn comes at {turn:%F %T} UTC; "
                f"a lease of up to {durations.humanize(longest)} would not",
            )
    store.bookings.delete(tx, *old)
    store.bookings.save(tx, *(new for new in schedule.records() if new.composition_id))
