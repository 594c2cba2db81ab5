"""Enrolment tokens."""

from sqlalchemy import Boolean, Table, Text

from rackweave.store.tables.columns import Json, UtcTime, key, metadata, part_of, required

enrolments = Table(
    "enrolments",
    metadata,
    key(),
    required("digest", Text, unique=True),
    required("waiting_ids", Json),
    required("joined_ids", Json),
    required("replace", Boolean),
    part_of("created_by_id", "accounts", nullable=False),
    required("created_at", UtcTime),
    required("expires_at", UtcTime),
)
