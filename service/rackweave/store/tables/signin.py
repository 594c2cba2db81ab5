"""Group mappings, and the one-time codes with which people sign in."""

from sqlalchemy import Column, Table, Text

from rackweave.domain.signin import CodeKind, MappedRole
from rackweave.store.tables.columns import EnumText, UtcTime, key, metadata, part_of, required

group_mappings = Table(
    "group_mappings",
    metadata,
    key(),
    required("name", Text),
    required("role", EnumText(MappedRole)),
    part_of("project_id", "projects"),
    required("created_at", UtcTime),
)

sign_in_codes = Table(
    "sign_in_codes",
    metadata,
    key(),
    required("kind", EnumText(CodeKind)),
    required("digest", Text, unique=True),
    Column("user_code_digest", Text, unique=True),
    part_of("account_id", "accounts"),
    part_of("invited_by_id", "accounts"),
    Column("machine", Text),
    Column("address", Text),
    required("created_at", UtcTime),
    required("expires_at", UtcTime),
)
