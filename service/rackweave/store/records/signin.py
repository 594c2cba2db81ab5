"""Records of group mappings and of one-time sign-in codes."""

from dataclasses import dataclass
from datetime import datetime

from rackweave.domain.signin import CodeKind, MappedRole
from rackweave.store.records.base import Record


@dataclass(kw_only=True, eq=False)
class GroupMappingRecord(Record):
    id: str
    name: str
    """The group's name at the provider. A group has one mapping for each project."""
    role: MappedRole
    project_id: str | None
    """None for the role `admin`."""
    project: str | None
    created_at: datetime


@dataclass(kw_only=True, eq=False)
class SignInCodeRecord(Record):
    """A secret that can be traded, once, for a sign-in as `account_id`."""

    id: str
    kind: CodeKind
    digest: str
    account_id: str | None = None
    """None for a login request that nobody has approved yet."""
    invited_by_id: str | None = None
    """The account of the admin who made an invitation."""
    user_code_digest: str | None = None
    """The hash of the short code that a person types in order to approve a login request."""
    machine: str | None = None
    address: str | None = None
    """The network address that a login request came from."""
    created_at: datetime
    expires_at: datetime
