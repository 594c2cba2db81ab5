"""Moving reservations to other equal devices, at the same times, to make way for other work."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from rackweave import store
from rackweave.control.common.wording import some_of
from rackweave.control.events import events
from rackweave.control.reservations import calendars, fixed_bookings
from rackweave.control.reservations.calendars import Found
from rackweave.domain.common import durations
from rackweave.domain.errors import Code, Refusal
from rackweave.domain.identity.access import Principal
from rackweave.domain.reservations import moments
from rackweave.domain.states import BookingKind
from rackweave.placement.queue.booking import UNKNOWN
from rackweave.store.outbox import QUEUE
from rackweave.store.records.compositions import CompositionSummary
from rackweave.store.records.inventory import DeviceRecord, HostRecord
from rackweave.store.records.scheduling import BookingRecord
from rackweave.store.transaction import Tx


def holds(
    now: float, end: float, grace: float, things: Iterable[HostRecord | DeviceRecord]
) -> list[BookingRecord]:
    """Describe a lease on these hosts and devices as bookings, one for each fabric."""
    things = list(things)
    drives = [each for each in things if isinstance(each, DeviceRecord) and each.can_be_kept]
    return [
        BookingRecord(
            fabric_id=fabric_id,
            kind=BookingKind.FIRM,
            resource_ids=[each.id for each in things if each.fabric_id == fabric_id],
            drive_ids=[each.id for each in drives if each.fabric_id == fabric_id],
            starts_at=now,
            ends_at=None if end == UNKNOWN else end,
            drive_grace_seconds=grace,
        )
        for fabric_id in {each.fabric_id for each in things}
    ]


def _clashes(tx: Tx, wanted: Sequence[BookingRecord]) -> list[tuple[float, BookingRecord]]:
    """The fixed bookings that `wanted` would run into, each after the latest end that would not."""
    found = []
    for own in wanted:
        end, grace = own.ends_at or UNKNOWN, own.drive_grace_seconds
        for other in fixed_bookings.on(tx, [own.fabric_id], end + grace):
            is_own = own.composition_id and other.composition_id == own.composition_id
            if not is_own and own.clashes_with(other):
                shares_a_drive = not {*own.drive_ids}.isdisjoint(other.drive_ids)
                found.append((other.starts_at - (grace if shares_a_drive else 0), other))
    return sorted(found, key=lambda pair: pair[0])


def make_way(
    tx: Tx,
    wanted: Sequence[BookingRecord],
    *,
    save: bool = True,
    ignored: Callable[[BookingRecord], bool] = lambda _: False,
) -> None:
    """Move the reservations that `wanted` would run into, or refuse and change nothing.

    A maintenance window never moves. Without `save` this only checks, as for a dry run.
    """
    clashes = _clashes(tx, wanted)
    if clashes and save:
        tx.lock_admission()
        clashes = _clashes(tx, wanted)
    moves: dict[str, tuple[CompositionSummary, Found]] = {}
    for latest_end, booking in clashes:
        if booking.composition_id in moves or ignored(booking):
            continue
        found = None
        if booking.composition_id:
            reservation = store.compositions.get(tx, booking.composition_id)
            search = replace(
                calendars.search_for(tx, reservation),
                beside=[*wanted, *(new for _, each in moves.values() for new in each.bookings)],
                ignored=lambda stored: stored.composition_id in moves,
            )
            found, _ = calendars.find(tx, [search], lock=save)
        if found is None:
            message = f"that would run into {fixed_bookings.describe(booking)}"
            raise too_long(message, latest_end - tx.now.timestamp())
        moves[reservation.id] = reservation, found
    for reservation, found in moves.values() if save else ():
        save_move(tx, reservation, found)


def save_move(tx: Tx, reservation: CompositionSummary, found: Found) -> None:
    store.reservations.replace_bookings(tx, reservation.id, found.bookings)
    record(tx, "composition.reservation_moved", reservation, found)


def record(
    tx: Tx, action: str, reservation: CompositionSummary, found: Found, who: Principal | None = None
) -> None:
    """Record an event that says what is now booked for a reservation."""
    devices = {node.host.name: [d.name for d in node.devices] for node in found.placement.nodes}
    start, end = map(moments.show, reservation.reserved_period)
    message = f"booked on {some_of(list(devices))} from {start} to {end}"
    booked = (device for node in found.placement.nodes for device in node.devices)
    events.record(tx, who, action, reservation, message, booked, devices=devices)
    tx.announce(QUEUE)


def too_long(message: str, seconds_left: float, code: Code = Code.INSUFFICIENT_CAPACITY) -> Refusal:
    """A refusal that names the longest lease that would do, if that is a minute or more."""
    # Leave the caller a few seconds in which to ask again.
    if (longest := int(seconds_left - 10) // 60 * 60) <= 0:
        return Refusal(code, message)
    message += f". A lease of up to {durations.humanize(longest)} would fit"
    return Refusal(code, message, longest_lease_seconds=longest)
