"""Loading and saving notification routes."""

import sqlalchemy as sa

from rackweave.domain.common.pages import PageRequest
from rackweave.domain.notifications.kinds import RouteType
from rackweave.store import fan_out
from rackweave.store.queries.common import Mapper
from rackweave.store.records.notifications import RouteRecord
from rackweave.store.tables import accounts, deliveries, projects
from rackweave.store.tables import notification_routes as routes
from rackweave.store.transaction import Tx

_PENDING = sa.select(sa.func.count()).where(
    deliveries.c.route_id == routes.c.id, deliveries.c.due_at.is_not(None)
)
_ROUTE = Mapper(RouteRecord, routes, project=projects.c.name, pending=_PENDING.scalar_subquery())
_ROUTES = _ROUTE.select().select_from(routes.outerjoin(projects))

save = _ROUTE.save
delete = _ROUTE.delete


def named(tx: Tx, reference: str) -> list[RouteRecord]:
    return _ROUTE.named(tx, _ROUTES, reference)


def lock(tx: Tx, route_id: str) -> RouteRecord | None:
    """Lock and load a route, unless it has been removed. The lock also guards its deliveries."""
    query = _ROUTES.where(routes.c.id == route_id)
    return _ROUTE.first(tx, query.with_for_update(key_share=True, of=routes))


def page(tx: Tx, request: PageRequest) -> tuple[list[RouteRecord], str | None]:
    return _ROUTE.page(tx, _ROUTES, request)


def count(tx: Tx) -> int:
    return int(tx.one(sa.select(sa.func.count()).select_from(routes))[0])


def any_for_mail(tx: Tx) -> bool:
    query = sa.select(routes.c.id).where(routes.c.enabled, routes.c.type == RouteType.EMAIL)
    return tx.first(query.limit(1)) is not None


def any_reach_admins(tx: Tx) -> bool:
    """Whether a message to the admins would go anywhere."""
    can_be_reached = accounts.c.id.is_(None) | accounts.c.email.is_not(None)
    return tx.first(fan_out.ADMINS.where(can_be_reached).limit(1)) is not None
