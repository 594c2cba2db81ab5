"""Recorded exchanges with fabric managers, which wait here for a support bundle."""

from sqlalchemy import Table, Text

from rackweave.store.tables.columns import Json, UtcTime, key, metadata, required

# No foreign key, since the fabric of a failed registration has no row.
recordings = Table(
    "recordings",
    metadata,
    key(),
    required("kind", Text),
    required("fabric", Text),
    required("driver", Text),
    required("config", Json),
    required("reason", Text),
    required("content", Text),
    required("created_at", UtcTime),
)
