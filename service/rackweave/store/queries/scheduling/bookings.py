"""Loading and saving the queue's bookings. Writers must hold the admission lock."""

from collections.abc import Collection
from dataclasses import replace

import sqlalchemy as sa

from rackweave.domain.states import BookingKind, CompositionState
from rackweave.store.queries.common import Mapper, among
from rackweave.store.queries.inventory.states import constant
from rackweave.store.records.scheduling import BookingRecord
from rackweave.store.tables import bookings, claims, compositions, nodes
from rackweave.store.transaction import Tx

BOOKING = Mapper(BookingRecord, bookings)
# The same table has the bookings of reservations, which `store.reservations` looks after.
_OF_QUEUE = bookings.c.kind != constant(BookingKind.RESERVED)
# A request's priority may have been changed since it was booked.
_PRIORITY = sa.func.coalesce(compositions.c.priority, bookings.c.priority)
_AHEAD = (
    sa.select(compositions.c.state, _PRIORITY, *BOOKING.columns)
    .select_from(bookings.outerjoin(compositions))
    .where(_OF_QUEUE, sa.bindparam("priority") <= _PRIORITY)
    .where(among(bookings.c.fabric_id, "fabric_ids"))
)

save = BOOKING.save
delete = BOOKING.delete


def everything(tx: Tx) -> list[BookingRecord]:
    return BOOKING.all(tx, BOOKING.select().where(_OF_QUEUE))


def ids(tx: Tx) -> dict[str, str | None]:
    """Map the id of every booking to the id of its request."""
    query = sa.select(bookings.c.id, bookings.c.composition_id).where(_OF_QUEUE)
    return {row.id: row.composition_id for row in tx.all(query)}


def of_requests(tx: Tx, composition_ids: Collection[str]) -> list[BookingRecord]:
    query = BOOKING.select().where(among(bookings.c.composition_id, "ids"))
    return BOOKING.all(tx, query, ids=list(composition_ids))


def delete_everything(tx: Tx) -> None:
    tx.run(bookings.delete().where(_OF_QUEUE))


def awaited_compositions(tx: Tx) -> list[str]:
    """The ids of the compositions that hold what is booked for a request in the queue.

    A request of lower priority than the holder's does not count.
    """
    is_queued = compositions.c.state == constant(CompositionState.QUEUED)
    if not (
        queue := tx.all(sa.select(compositions.c.id, compositions.c.priority).where(is_queued))
    ):
        return []
    priorities = {row.id: row.priority for row in queue}
    wanted: dict[str, int] = {}
    for each in sorted(everything(tx), key=lambda b: priorities.get(b.composition_id, b.priority)):
        if each.kind is BookingKind.UNBOOKED or each.composition_id in priorities:
            priority = priorities.get(each.composition_id, each.priority)
            wanted |= dict.fromkeys(each.resource_ids, priority)
    held = (
        sa.select(compositions.c.id, compositions.c.priority, nodes.c.host_id, claims.c.device_id)
        .select_from(nodes.join(compositions).outerjoin(claims))
        .where(among(nodes.c.host_id, "ids") | among(claims.c.device_id, "ids"))
    )
    return sorted(
        {
            row.id
            for row in tx.all(held, ids=list(wanted))
            for key in (row.host_id, row.device_id)
            if key in wanted and wanted[key] >= row.priority
        }
    )


def ahead_of(tx: Tx, priority: int, fabric_ids: Collection[str]) -> list[BookingRecord]:
    """The bookings that a new request must respect, on these fabrics.

    If a request has left the queue, those behind it get the first pick of what it had booked.
    """
    found = []
    for state, present_priority, *values in tx.all(
        _AHEAD, priority=priority, fabric_ids=list(fabric_ids)
    ):
        record = BOOKING.record(values)
        record.priority = present_priority
        if state not in (None, CompositionState.QUEUED):
            record = replace(record, kind=BookingKind.FIRST_PICK, starts_at=0)
        found.append(record)
    return found
