"""Whether a request may have devices now: within its project's limits, and delaying nobody.

Every way of taking more devices comes through here, so none can bypass the queue, a reservation, a
maintenance window or a quota.
"""

from bisect import bisect_left
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial

from rackweave import store
from rackweave.control.reservations import fixed_bookings, moving
from rackweave.control.reservations.quota_calendar import QuotaCalendar
from rackweave.control.scheduling import planning, quotas
from rackweave.control.scheduling.planning import Choice
from rackweave.control.scheduling.pools import IsBooked, nothing_booked
from rackweave.control.scheduling.quotas import Allowance
from rackweave.domain.common import durations
from rackweave.domain.compositions.shapes import PlacementRequest, Shape
from rackweave.domain.errors import Code, QueueGoesFirst, Refusal
from rackweave.domain.identity.access import Principal, Role
from rackweave.domain.states import BookingKind, DeviceState
from rackweave.placement.queue.booking import UNKNOWN
from rackweave.store.queries.scheduling.queue import Outlook
from rackweave.store.records.compositions import CompositionRecord
from rackweave.store.records.identity import ProjectRecord
from rackweave.store.records.inventory import DeviceRecord, HostRecord
from rackweave.store.records.scheduling import BookingRecord
from rackweave.store.transaction import Stale, Tx

# A request that may queue gives up after this many booked fabrics. The scheduler searches on.
_MOST_BOOKED_FABRICS = 4


@dataclass(frozen=True)
class Terms:
    project: ProjectRecord
    owner: str | None
    priority: int
    seconds: float | None
    """How long the request will hold what it gets, if that is known."""

    def end(self, tx: Tx) -> float:
        return tx.now.timestamp() + (self.seconds or UNKNOWN)

    def drives_end(self, tx: Tx) -> float:
        return self.end(tx) + self.project.drive_grace_seconds

    def holds(self, tx: Tx, things: Iterable[HostRecord | DeviceRecord]) -> list[BookingRecord]:
        """The request's lease on these hosts and devices, as bookings."""
        grace = self.project.drive_grace_seconds
        return moving.holds(tx.now.timestamp(), self.end(tx), grace, things)

    def clashes(self, now: float, booking: BookingRecord) -> Collection[str]:
        """The ids in the booking that the request would still hold when that starts."""
        end = now + (self.seconds or UNKNOWN)
        if booking.starts_at < end:
            return booking.resource_ids
        drives_end = end + self.project.drive_grace_seconds
        return booking.drive_ids if booking.starts_at < drives_end else ()


@dataclass
class _Booked:
    """Tells the planner what is booked. It reads a fabric's bookings when first asked."""

    tx: Tx
    terms: Terms
    outlook: Outlook
    first_pick: bool = False
    may_queue: bool = False
    ignored: Callable[[BookingRecord], bool] = lambda _: False
    met: list[BookingRecord] = field(default_factory=list, init=False)
    """The bookings that have withheld a free host or device from the planner."""
    starts: set[float] = field(default_factory=set, init=False)
    """The starts of all the bookings that have been read."""
    _by_fabric: dict[str, dict[str, BookingRecord]] = field(default_factory=dict, init=False)

    @property
    def has_fixed(self) -> bool:
        return self.outlook.has_fixed(before=self.terms.drives_end(self.tx))

    def __call__(self, fabric_id: str, resource_id: str) -> bool:
        if fabric_id not in self._by_fabric:
            self._by_fabric[fabric_id] = self._read(fabric_id)
        if booking := self._by_fabric[fabric_id].get(resource_id):
            self.met.append(booking)
        return booking is not None

    def _read(self, fabric_id: str) -> dict[str, BookingRecord]:
        """For each host and device that is in the way, the booking that needs it soonest."""
        tx, terms, found = self.tx, self.terms, []
        if self.may_queue and len({r.fabric_id for r in self.met}) >= _MOST_BOOKED_FABRICS:
            raise Refusal(Code.INSUFFICIENT_CAPACITY, "what is free is booked")
        if self.outlook.has_queue:
            found += store.bookings.ahead_of(tx, terms.priority, [fabric_id])
        if self.has_fixed:
            fixed = fixed_bookings.on(tx, [fabric_id], before=terms.drives_end(tx))
            found += [each for each in fixed if not self.ignored(each)]
        self.starts |= {each.starts_at for each in found}
        first_picks = [r for r in found if self.first_pick and _is_first_pick(r)]
        booked = sorted((r for r in found if not _is_first_pick(r)), key=lambda r: -r.starts_at)
        now = tx.now.timestamp()
        return {key: r for r in first_picks + booked for key in terms.clashes(now, r)}


def _is_first_pick(booking: BookingRecord) -> bool:
    return booking.kind is BookingKind.FIRST_PICK


def _is_reservation(booking: BookingRecord) -> bool:
    return booking.kind is BookingKind.RESERVED


def lock_if_needed(
    tx: Tx, project: ProjectRecord, *, always: bool = False, seconds: float | None = None
) -> tuple[ProjectRecord, Outlook | None]:
    """Take the admission lock, if a quota, the queue or a fixed booking makes that necessary.

    Call this before locking a fabric. With the `seconds` of a lease, later bookings do not count.
    Returns the project, whose limits may have changed while we waited, and the outlook if no lock
    was needed.
    """
    if not (always or project.quotas or project.person_quotas):
        outlook = store.queue.outlook(tx)
        horizon = Terms(project, None, 0, seconds).drives_end(tx)
        if not (outlook.has_queue or outlook.has_fixed(before=horizon)):
            return project, outlook
    tx.lock_admission()
    return store.projects.get(tx, project.id), None


def allowance_for(tx: Tx, terms: Terms, outlook: Outlook, besides: str | None = None) -> Allowance:
    """What the request may take under its quotas, leaving what reservations will need."""
    allowance = Allowance.of(tx, terms.project, terms.owner, besides)
    if allowance.limits and outlook.has_fixed(before=terms.drives_end(tx)):
        QuotaCalendar(tx, terms.project, besides).set_aside(allowance, terms.end(tx))
    return allowance


def lease_for(project: ProjectRecord, asked: int | None) -> int | None:
    """The length of the lease to grant, or None for no end. Asking for 0 asks for no end."""
    longest = project.longest_lease_seconds
    if longest and asked is not None and not 0 < asked <= longest:
        message = f"project {project.name} allows at most {durations.humanize(longest)}"
        raise Refusal.of_field("lease_seconds", message)
    return asked or longest


def priority_for(who: Principal, project: ProjectRecord, asked: int | None) -> int:
    highest = project.highest_priority
    if asked is not None and asked > highest and who.role is not Role.ADMIN:
        message = f"members of {project.name} may ask for at most {highest}"
        raise Refusal.of_field("priority", message, Code.FORBIDDEN)
    return min(highest, 0) if asked is None else asked


def choose(
    tx: Tx,
    terms: Terms,
    request: PlacementRequest,
    *,
    lock: bool,
    unlocked: Outlook | None = None,
    may_queue: bool = False,
) -> Choice:
    """Place a new composition within its quotas, around what is booked.

    `unlocked` is the outlook from `lock_if_needed`. `may_queue` skips explaining a refusal.
    """

    def plan(withheld: Collection[str], is_booked: IsBooked) -> Choice:
        return planning.choose(
            tx,
            request,
            lock=lock,
            withheld=withheld,
            is_booked=is_booked,
            explain=not may_queue,
        )

    outlook = unlocked or store.queue.outlook(tx)
    booked = _Booked(tx, terms, outlook, first_pick=lock, may_queue=may_queue)
    choice = _choose(tx, allowance_for(tx, terms, outlook), booked, plan, save=lock)
    if unlocked and any(n.fabric.calendar_version > outlook.calendar_version for n in choice.nodes):
        raise Stale("the fabric got a reservation or a window before it was locked")
    return choice


def choose_again(
    tx: Tx, composition: CompositionRecord, shape: Shape, *, is_repair: bool
) -> Choice:
    """Place a new shape.

    A repair only restores what was granted. So it ignores the queue, and the maintenance windows
    that the composition already runs into.
    """

    def plan(withheld: Collection[str], is_booked: IsBooked) -> Choice:
        return planning.choose_again(tx, composition, shape, withheld, is_booked=is_booked)

    project, held = store.projects.get(tx, composition.project_id), composition.devices
    end = composition.expires_at
    seconds_left = max((end - tx.now).total_seconds(), 1) if end else None
    terms = Terms(project, composition.owner, composition.priority, seconds_left)
    outlook = store.queue.outlook(tx)
    # During a change, count either the old devices or the new ones, but not both.
    own = quotas.count([d for d in held if d.committed] or [d for d in held if d.wanted])
    allowance = allowance_for(tx, terms, outlook, besides=composition.id)
    for limit in allowance.limits:
        limit.own = quotas.under(limit.quota, own)
    ids = {device.id for device in held} | {node.host.id for node in composition.nodes}

    def is_ignored(booking: BookingRecord) -> bool:
        is_window = booking.kind is BookingKind.MAINTENANCE
        return is_repair and is_window and not ids.isdisjoint(booking.resource_ids)

    outlook = outlook._replace(has_queue=outlook.has_queue and not is_repair)
    booked = _Booked(tx, terms, outlook, ignored=is_ignored)
    return _choose(tx, allowance, booked, plan, save=True, held=ids)


def require_room_to_adopt(
    tx: Tx, terms: Terms, host: HostRecord, devices: Collection[DeviceRecord]
) -> None:
    """Refuse an adoption that is over quota, or that would run into a fixed booking."""
    wanted = quotas.count(devices)
    if limit := allowance_for(tx, terms, store.queue.outlook(tx)).exceeded_by(wanted):
        raise limit.refusal(wanted)
    moving.make_way(tx, terms.holds(tx, [host, *devices]))


def kept_from_arrays(tx: Tx, fabric_id: str, *, is_repair: bool = False) -> frozenset[str]:
    """The hosts and devices that a storage array, which has no lease, may not take.

    An array outlasts any maintenance, so it avoids only the windows that are under way. For a
    repair it may take what the queue or a reservation has booked, since data is at stake.
    """
    outlook, now = store.queue.outlook(tx), tx.now.timestamp()
    fixed = fixed_bookings.on(tx, [fabric_id]) if outlook.has_fixed() else []
    found = [each for each in fixed if not _is_reservation(each) and each.starts_at <= now]
    if not is_repair:
        found += filter(_is_reservation, fixed)
    if outlook.has_queue and not is_repair:
        found += store.bookings.ahead_of(tx, 0, [fabric_id])
    return frozenset(key for each in found if not _is_first_pick(each) for key in each.resource_ids)


def _choose(
    tx: Tx,
    allowance: Allowance,
    booked: _Booked,
    plan: Callable[[Collection[str], IsBooked], Choice],
    *,
    save: bool,
    held: Collection[str] = (),
) -> Choice:
    """Place around what is booked or, failing that, where reservations can move out of the way."""
    terms = booked.terms
    if booked.outlook.has_queue:
        allowance.promise_to_queue(tx, terms.project.id, terms.priority)

    def place(around: _Booked) -> Choice:
        is_booked = around if around.outlook.has_queue or around.has_fixed else nothing_booked
        return allowance.place_within(
            lambda withheld: plan(withheld, is_booked),
            lambda choice: choice.placement,
            partial(store.queue.models_of, tx),
        )

    def make_way(choice: Choice) -> Choice:
        added = [each for each in choice.records if each.id not in held]
        moving.make_way(tx, terms.holds(tx, added), save=save, ignored=booked.ignored)
        return choice

    try:
        choice = place(booked)
    except Refusal as refusal:
        if not (booked.met and refusal.code is Code.INSUFFICIENT_CAPACITY):
            raise
        if any(map(_is_reservation, booked.met)):
            with suppress(Refusal):
                over = replace(booked, ignored=lambda b: _is_reservation(b) or booked.ignored(b))
                return make_way(place(over))
        raise _explained(tx, refusal, booked, place) from None
    # The planner offers a kept drive to its project without asking whether it is booked.
    takes_back = any(d.state is DeviceState.KEPT for node in choice.nodes for d in node.devices)
    return make_way(choice) if takes_back and booked.has_fixed else choice


def _explained(
    tx: Tx, refusal: Refusal, booked: _Booked, place: Callable[[_Booked], Choice]
) -> Refusal:
    """Add to a refusal what the free devices are kept for, and which lease could have them."""
    terms, facts = booked.terms, refusal.facts
    fixed = sorted((b for b in booked.met if b.kind.is_fixed), key=lambda b: b.starts_at)
    if fixed:
        why = f"some of what is free is kept for {fixed_bookings.describe(fixed[0])}"
        longest = moving.too_long(why, 0 if booked.may_queue else _longest_lease(booked, place))
        why, facts = f"{longest.detail}. Apart from that, {refusal.detail}", facts | longest.facts
    else:
        position = store.queue.lengths(tx, terms.project.id, terms.priority).ahead + 1
        why = f"{refusal.detail}; the rest is kept for the queue, "
        why += f"in which it would be number {position}"
        gap = min(each.starts_at for each in booked.met) - tx.now.timestamp()
        if gap >= 60:
            why += f". A lease of up to {durations.humanize(gap // 60 * 60)} could have it"
    error = QueueGoesFirst if any(map(_is_first_pick, booked.met)) else Refusal
    return error(refusal.code, why, **facts)


def _longest_lease(booked: _Booked, place: Callable[[_Booked], Choice]) -> float:
    """The longest lease with which the request could be placed, or 0. It ends at some booking."""
    now, grace = booked.tx.now.timestamp(), booked.terms.project.drive_grace_seconds
    gaps = {start - now - early - 1 for start in booked.starts for early in (0, grace)}
    lengths = sorted(gap for gap in gaps if 0 < gap < (booked.terms.seconds or UNKNOWN))

    def is_refused(seconds: float) -> bool:
        with suppress(Refusal):
            place(replace(booked, terms=replace(booked.terms, seconds=seconds)))
            return False
        return True

    fitting = bisect_left(lengths, True, key=is_refused)
    return lengths[fitting - 1] if fitting else 0
