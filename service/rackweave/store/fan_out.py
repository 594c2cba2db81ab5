"""The statements with which a transaction copies a message into the outbox for each recipient.

One INSERT finds the recipients too, so code that only decides can tell people without a query.
Whether a recipient still wants the message, and may have it, is checked when it is sent.
"""

from datetime import timedelta
from typing import Any

import sqlalchemy as sa

from rackweave.domain.identity.access import Role
from rackweave.domain.notifications.kinds import RouteType
from rackweave.domain.notifications.messages import DeliveryState, Message
from rackweave.store.tables import accounts, deliveries
from rackweave.store.tables import notification_routes as routes
from rackweave.store.tables.columns import UtcTime

_NO_REPEAT_WITHIN = timedelta(hours=1)


def _recipients(
    people: sa.ColumnElement[bool], others: sa.ColumnElement[bool]
) -> sa.Select[Any, Any]:
    """Select each e-mail route with each of `people`, and the `others` among the other routes."""
    is_mail = routes.c.type == RouteType.EMAIL
    joined = routes.outerjoin(accounts, is_mail & accounts.c.is_person & people)
    is_chosen = accounts.c.id.is_not(None) | (~is_mail & others)
    return (
        sa.select(routes.c.id, accounts.c.name)
        .select_from(joined)
        .where(routes.c.enabled, is_chosen)
    )


def _insert(recipients: sa.Select[Any, Any]) -> sa.Insert:
    now, key = sa.bindparam("now", type_=UtcTime), sa.bindparam("key", type_=sa.Text)
    values: dict[str, sa.ColumnElement[Any]] = {
        "message": sa.bindparam("content", type_=deliveries.c.message.type),
        "repeat_key": key,
        "state": sa.literal(DeliveryState.PENDING.value),
        "attempts": sa.literal(0),
        "created_at": now,
        "due_at": now,
    }
    earlier = deliveries.alias()
    is_repeat = sa.exists().where(
        earlier.c.repeat_key == key, earlier.c.created_at > sa.bindparam("since")
    )
    rows = recipients.add_columns(*values.values()).where(~is_repeat)
    return deliveries.insert().from_select(["route_id", "user", *values], rows)


ADMINS = _recipients(accounts.c.role == Role.ADMIN, routes.c.project_id.is_(None))
_TO_ADMINS = _insert(ADMINS)
_TO_PROJECT = _insert(
    _recipients(
        accounts.c.name == sa.bindparam("owner"), routes.c.project_id == sa.bindparam("project")
    )
)


def statement(message: Message) -> tuple[sa.Insert, dict[str, Any]]:
    """The INSERT for a message, and its parameters."""
    parameters = {
        "content": message,
        "key": message.repeat_key,
        "now": message.time,
        "since": message.time - _NO_REPEAT_WITHIN,
    }
    if message.project_id is None:
        return _TO_ADMINS, parameters
    return _TO_PROJECT, parameters | {"owner": message.owner, "project": message.project_id}
