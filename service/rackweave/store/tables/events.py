"""The history of who changed what."""

from sqlalchemy import Column, Index, Table, Text, text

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
    Index(
        "ix_events_devices",
        text("(devices::jsonb) jsonb_path_ops"),
        postgresql_using="gin",
        postgresql_where=text("devices IS NOT NULL"),
    ).ddl_if(dialect="postgresql"),
    sqlite_autoincrement=True,
)
