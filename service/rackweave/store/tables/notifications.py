"""Notification routes, their outbox, and what the admins have been told of."""

from sqlalchemy import Boolean, Column, Index, Integer, Table, Text

from rackweave.domain.notifications.kinds import NotificationKind, RouteType
from rackweave.domain.notifications.messages import DeliveryState, Message
from rackweave.store.tables.columns import (
    EnumText,
    Id,
    JsonOf,
    Serial,
    UtcTime,
    index_where,
    key,
    metadata,
    part_of,
    refers,
    required,
)

# `store/records/notifications.py` says what each column means.
notification_routes = Table(
    "notification_routes",
    metadata,
    key(),
    required("name", Text, unique=True),
    required("type", EnumText(RouteType)),
    refers("project_id", "projects"),
    required("url", Text),
    Column("secret", Text),
    required("muted", JsonOf(list[NotificationKind])),
    required("enabled", Boolean),
    Column("error", Text),
    Column("failing_since", UtcTime),
    Column("last_sent_at", UtcTime),
    required("created_by", Text),
    required("created_at", UtcTime),
    required("updated_at", UtcTime),
)

deliveries = Table(
    "deliveries",
    metadata,
    Column("id", Serial, primary_key=True),
    part_of("route_id", "notification_routes", nullable=False),
    Column("user", Text),
    required("message", JsonOf(Message)),
    Column("repeat_key", Text),
    required("state", EnumText(DeliveryState), index=True),
    Column("reason", Text),
    required("attempts", Integer),
    required("created_at", UtcTime),
    Column("due_at", UtcTime),
    Column("claimed_until", UtcTime),
    Column("ended_at", UtcTime, index=True),
    Index(None, "route_id", "id"),
    index_where("ix_deliveries_due", "due_at IS NOT NULL", "route_id", "due_at"),
    index_where("ix_deliveries_repeat_key", "repeat_key IS NOT NULL", "repeat_key"),
)

reported_concerns = Table(
    "reported_concerns",
    metadata,
    Column("kind", Text, primary_key=True),
    Column("subject_id", Id, primary_key=True),
    required("reported_at", UtcTime),
    # Whether it has left the list since it was reported, even if it is back by now.
    required("was_resolved", Boolean),
)
