"""The history of who changed what."""

from sqlalchemy import Column, Index, Table, Text, cast
from sqlalchemy.dialects.postgresql import JSONB

from rackweave.store.tables.columns import (
    Id,
    Json,
    Serial,
    UtcTime,
    index_where,
    metadata,
    refers,
    required,
)

_INDEXED = ("project_id", "subject", "subject_id", "action", "actor")
FILTER_COLUMNS = (*_INDEXED, "owner", "actor_id")

events = Table(
    "events",
    metadata,
    Column("id", Serial, primary_key=True),
    required("time", UtcTime),
    # Names are copied, and only the project is a foreign key, since history outlives its subjects.
    required("actor", Text),
    Column("actor_id", Id),
    required("action", Text),
    required("subject", Text),
    required("subject_id", Id),
    refers("project_id", "projects"),
    Column("owner", Text),
    required("message", Text),
    required("data", Json),
    Column("devices", Json),  # A column and not a table, which would add a statement to a compose.
    # An index for each filter, so that a filtered page reads only its own rows.
    *(Index(None, column, "id") for column in _INDEXED),
    index_where("ix_events_owner_id", "owner IS NOT NULL", "owner", "id"),
    index_where("ix_events_actor_id_id", "actor_id IS NOT NULL", "actor_id", "id"),
    sqlite_autoincrement=True,
)

LISTED_DEVICES = cast(events.c.devices, JSONB)
"""What PostgreSQL has indexed. A query must repeat it to use the index."""

Index(
    "ix_events_devices",
    LISTED_DEVICES.label("listed"),
    postgresql_using="gin",
    postgresql_ops={"listed": "jsonb_path_ops"},
    postgresql_where=events.c.devices.is_not(None),
).ddl_if(dialect="postgresql")
