"""The record of one run of `rackweave backup`."""

from dataclasses import dataclass
from datetime import datetime

from rackweave.store.records.base import Record


@dataclass(kw_only=True, eq=False)
class BackupAttemptRecord(Record):
    id: str
    machine: str
    file: str
    size_bytes: int | None
    error: str | None
    by_timer: bool
    overdue_at: datetime | None
    ended_at: datetime
