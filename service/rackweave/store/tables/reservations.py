"""Maintenance windows. A reservation is a row of `compositions`, with rows in `bookings`."""

from sqlalchemy import Column, Table, Text

from rackweave.store.tables.columns import UtcTime, key, metadata, part_of, required

maintenance_windows = Table(
    "maintenance_windows",
    metadata,
    key(),
    part_of("fabric_id", "fabrics", nullable=False, index=True),
    Column("switch", Text),
    part_of("host_id", "hosts"),
    required("starts_at", UtcTime),
    required("ends_at", UtcTime, index=True),
    Column("note", Text),
    required("created_by", Text),
    required("created_at", UtcTime),
)
