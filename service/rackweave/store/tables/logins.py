"""The keys with which people log in to nodes."""

from sqlalchemy import Table, Text

from rackweave.store.tables.columns import UtcTime, key, metadata, part_of, required

ssh_keys = Table(
    "ssh_keys",
    metadata,
    key(),
    part_of("account_id", "accounts", nullable=False, index=True),
    required("name", Text),
    required("public_key", Text),
    required("created_at", UtcTime),
)
