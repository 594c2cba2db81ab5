"""The record of an exchange with a fabric manager."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from rackweave.store.records.base import Record


@dataclass(kw_only=True, eq=False)
class RecordingRecord(Record):
    id: str
    kind: str
    """Why it was kept: for a `registration`, a `trial` or a `failure`."""
    fabric: str
    driver: str
    config: Mapping[str, Any]
    reason: str
    content: str
    """JSON, compressed and in base64. It has no secrets, but still has real names."""
    created_at: datetime
