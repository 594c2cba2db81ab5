"""The record of a maintenance window."""

from dataclasses import dataclass
from datetime import datetime

from rackweave.store.records.base import Record


@dataclass(kw_only=True, eq=False)
class WindowRecord(Record):
    """A maintenance window. With no `switch` and no `host_id`, it covers the whole fabric."""

    id: str
    fabric_id: str
    switch: str | None
    """The name of the switch at the top of the chassis."""
    host_id: str | None
    starts_at: datetime
    ends_at: datetime
    note: str | None
    created_by: str
    created_at: datetime

    # Read from other tables.
    fabric: str
    host: str | None

    @property
    def name(self) -> str:
        """The name of what it covers."""
        return self.host or self.switch or self.fabric
