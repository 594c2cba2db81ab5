"""The outbox of notifications. `Tx.write_events` adds to it."""

import sqlalchemy as sa

from rackweave.domain.common.pages import PageRequest
from rackweave.domain.notifications.messages import DeliveryState
from rackweave.store.queries.common import Mapper
from rackweave.store.records.notifications import DeliveryRecord
from rackweave.store.tables import deliveries
from rackweave.store.tables import notification_routes as routes
from rackweave.store.transaction import Tx

_DELIVERY = Mapper(DeliveryRecord, deliveries)
_DELIVERIES = _DELIVERY.select()
_IS_PENDING = deliveries.c.due_at.is_not(None)
_IS_DUE = (deliveries.c.due_at <= sa.bindparam("now")) & (
    deliveries.c.claimed_until.is_(None) | (deliveries.c.claimed_until <= sa.bindparam("now"))
)
_HAS_DUE = sa.exists().where(deliveries.c.route_id == routes.c.id, _IS_DUE)
_ROUTES = sa.select(routes.c.id, _HAS_DUE.label("is_due"))


def due_by_route(tx: Tx) -> dict[str, bool]:
    """For each route's id, whether it has a message to send now."""
    return {row.id: row.is_due for row in tx.all(_ROUTES, now=tx.now)}


def next_due(tx: Tx, route_id: str) -> DeliveryRecord | None:
    """The message that has been due for longest, on a route that the caller has locked."""
    query = _DELIVERIES.where(deliveries.c.route_id == route_id, _IS_DUE)
    query = query.order_by(deliveries.c.due_at, deliveries.c.id)
    return _DELIVERY.first(tx, query.limit(1), now=tx.now)


def reload(tx: Tx, claimed: DeliveryRecord) -> DeliveryRecord | None:
    """Load a delivery again, unless it has been claimed again since."""
    is_same = deliveries.c.id == claimed.id, deliveries.c.attempts == claimed.attempts
    return _DELIVERY.first(tx, _DELIVERIES.where(*is_same, _IS_PENDING))


def save(tx: Tx, delivery: DeliveryRecord) -> None:
    changes = delivery.changes(deliveries.c.keys())
    tx.run(deliveries.update().where(deliveries.c.id == delivery.id).values(changes))


def any_awaiting_retry(tx: Tx, route_id: str) -> bool:
    has_failed = _IS_PENDING & deliveries.c.reason.is_not(None)
    query = sa.select(deliveries.c.id).where(deliveries.c.route_id == route_id, has_failed)
    return tx.first(query.limit(1)) is not None


def make_due(tx: Tx, route_id: str) -> None:
    """End the back-off of a route's pending messages."""
    waiting = deliveries.c.route_id == route_id, deliveries.c.due_at > tx.now
    tx.run(deliveries.update().where(*waiting).values(due_at=tx.now))


def withdraw_all(tx: Tx, why: str) -> None:
    """Withdraw every pending message, including those of this transaction."""
    tx.write_events()
    ended = {"state": DeliveryState.WITHDRAWN, "reason": why, "due_at": None, "ended_at": tx.now}
    tx.run(deliveries.update().where(_IS_PENDING).values(ended))


def page(tx: Tx, request: PageRequest, route_id: str) -> tuple[list[DeliveryRecord], str | None]:
    return _DELIVERY.page(tx, _DELIVERIES.where(deliveries.c.route_id == route_id), request)
