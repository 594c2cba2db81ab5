"""The latest runs of `rackweave backup`."""

from sqlalchemy import BigInteger, Boolean, Column, Table, Text

from rackweave.store.tables.columns import UtcTime, key, metadata, required

backup_attempts = Table(
    "backup_attempts",
    metadata,
    key(),
    required("machine", Text),
    required("file", Text),
    Column("size_bytes", BigInteger),
    Column("error", Text),
    required("by_timer", Boolean),
    Column("overdue_at", UtcTime),
    required("ended_at", UtcTime),
)
