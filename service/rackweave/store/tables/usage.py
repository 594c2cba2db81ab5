"""Prices. `store/records/usage.py` says what each column means."""

from sqlalchemy import Column, Table, Text

from rackweave.domain.inventory.inventory import DeviceKind
from rackweave.store.tables.columns import EnumText, UtcTime, key, metadata, required

prices = Table(
    "prices",
    metadata,
    key(),
    required("kind", EnumText(DeviceKind)),
    Column("model", Text),
    required("per_hour", Text),  # Text, because SQLite would store a decimal as a float.
    required("currency", Text),
    Column("starts_at", UtcTime),
    required("created_by", Text),
    required("created_at", UtcTime),
)
