"""Records of people's SSH keys."""

from dataclasses import dataclass
from datetime import datetime

from rackweave.store.records.base import Record


@dataclass(kw_only=True, eq=False)
class SshKeyRecord(Record):
    id: str
    account_id: str
    name: str
    public_key: str
    """Only the key's type and its base64 text."""
    created_at: datetime
