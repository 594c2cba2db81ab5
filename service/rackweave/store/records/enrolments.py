"""The record of an enrolment token."""

from dataclasses import dataclass
from datetime import datetime

from rackweave.store.records.base import Record


@dataclass(kw_only=True, eq=False)
class EnrolmentRecord(Record):
    """It changes only under the admission lock."""

    id: str
    digest: str
    waiting_ids: list[str]
    """The hosts that can still join. One may have been deleted with its fabric."""
    joined_ids: list[str]
    replace: bool
    created_by_id: str
    created_by: str
    created_at: datetime
    expires_at: datetime
