"""Queries on reservations and their bookings. Writers must hold the admission lock."""

from collections.abc import Collection, Sequence
from datetime import datetime
from typing import NamedTuple

import sqlalchemy as sa

from rackweave.domain.states import BookingKind, CompositionState
from rackweave.store.queries.common import among
from rackweave.store.queries.compositions.compositions import SUMMARIES, SUMMARY
from rackweave.store.queries.inventory.states import constant
from rackweave.store.queries.scheduling.bookings import BOOKING
from rackweave.store.records.compositions import CompositionSummary
from rackweave.store.records.scheduling import BookingRecord
from rackweave.store.tables import bookings, claims, compositions, devices, fabrics, nodes
from rackweave.store.transaction import Tx


class Held(NamedTuple):
    """A number of devices of one model, which one person's compositions hold until one time."""

    owner: str | None
    state: CompositionState
    expires_at: datetime | None
    kind: str
    model: str
    number: int


_IS_RESERVED = compositions.c.state == constant(CompositionState.RESERVED)
_RESERVED = SUMMARIES.where(_IS_RESERVED).order_by(compositions.c.starts_at, compositions.c.id)
_FIRST_START = sa.select(sa.func.min(compositions.c.starts_at)).where(_IS_RESERVED)
_DUE = _RESERVED.with_only_columns(compositions.c.id).where(
    compositions.c.starts_at <= sa.bindparam("now")
)
_BOOKINGS = BOOKING.select().where(bookings.c.kind == constant(BookingKind.RESERVED))
_BOOKINGS_ON = _BOOKINGS.where(
    among(bookings.c.fabric_id, "fabric_ids"), bookings.c.starts_at < sa.bindparam("before")
)
_OF_PROJECT = compositions.c.project_id == sa.bindparam("project_id")
_GROUP = (*compositions.c["owner", "state", "expires_at"], *devices.c["kind", "model"])
_HELD = (
    sa.select(*_GROUP, sa.func.count())
    .select_from(
        claims.join(devices).join(nodes, nodes.c.id == claims.c.node_id).join(compositions)
    )
    .where(_OF_PROJECT, compositions.c.id != sa.bindparam("besides"))
    .group_by(*_GROUP)
)


def first_start(tx: Tx) -> datetime | None:
    start: datetime | None = tx.one(_FIRST_START)[0]
    return start


def due(tx: Tx) -> list[str]:
    """The ids of the reservations whose start has come, earliest first."""
    return tx.scalars(_DUE, now=tx.now)


def everything(tx: Tx) -> list[CompositionSummary]:
    """The reservations that have not started, earliest first."""
    return SUMMARY.all(tx, _RESERVED)


def of_project(tx: Tx, project_id: str) -> list[CompositionSummary]:
    return SUMMARY.all(tx, _RESERVED.where(_OF_PROJECT), project_id=project_id)


def on_fabric(tx: Tx, fabric_id: str) -> list[CompositionSummary]:
    there = sa.select(bookings.c.composition_id).where(bookings.c.fabric_id == fabric_id)
    return SUMMARY.all(tx, _RESERVED.where(compositions.c.id.in_(there)))


def counts(tx: Tx, project_id: str) -> tuple[int, int]:
    """How many reservations there are in all, and in the project."""
    query = sa.select(sa.func.count(), sa.func.count().filter(_OF_PROJECT)).where(_IS_RESERVED)
    total, own = tx.one(query, project_id=project_id)
    return total, own


def held_by(tx: Tx, project_id: str, besides: str | None) -> list[Held]:
    """What a project's compositions hold now, leaving out the composition `besides`."""
    return list(map(Held._make, tx.all(_HELD, project_id=project_id, besides=besides or "")))


def all_bookings(tx: Tx) -> list[BookingRecord]:
    return BOOKING.all(tx, _BOOKINGS)


def bookings_on(tx: Tx, fabric_ids: Collection[str], before: float) -> list[BookingRecord]:
    return BOOKING.all(tx, _BOOKINGS_ON, fabric_ids=list(fabric_ids), before=before)


def bookings_of(tx: Tx, composition_id: str) -> list[BookingRecord]:
    return BOOKING.all(tx, _BOOKINGS.where(bookings.c.composition_id == composition_id))


def replace_bookings(tx: Tx, composition_id: str, new: Sequence[BookingRecord]) -> None:
    """Store a reservation's bookings in place of its old ones. Their fabrics must be locked."""
    tx.run(bookings.delete().where(bookings.c.composition_id == composition_id))
    BOOKING.save(tx, *new)
    if new:
        raise_calendar_version(tx, [each.fabric_id for each in new])


def raise_calendar_version(tx: Tx, fabric_ids: Collection[str]) -> None:
    """Note that these locked fabrics have a new reservation or window. See `queue.Outlook`."""
    highest = tx.one(sa.select(sa.func.max(fabrics.c.calendar_version)))[0]
    update = fabrics.update().where(fabrics.c.id.in_(fabric_ids))
    tx.run(update.values(calendar_version=highest + 1))
