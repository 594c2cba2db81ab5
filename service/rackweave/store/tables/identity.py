"""Projects, the accounts that act in them, and the accounts' credentials."""

from sqlalchemy import Boolean, Column, Double, Integer, Table, Text, false

from rackweave.domain.identity.access import ProjectRole, Role
from rackweave.domain.identity.projects import DRIVE_GRACE_SECONDS, Quota
from rackweave.domain.identity.tokens import TokenKind
from rackweave.domain.notifications.kinds import NotificationKind
from rackweave.store.tables.columns import (
    EnumText,
    Json,
    JsonOf,
    UtcTime,
    index_where,
    key,
    metadata,
    part_of,
    refers,
    required,
)

projects = Table(
    "projects",
    metadata,
    key(),
    required("name", Text, unique=True),
    Column("quotas", JsonOf(list[Quota])),
    Column("person_quotas", JsonOf(list[Quota])),
    Column("longest_lease_seconds", Integer),
    Column("idle_limit_seconds", Integer),
    required("highest_priority", Integer, server_default="0"),
    Column("volume_quota_gib", Double),
    required("drive_grace_seconds", Integer, server_default=str(DRIVE_GRACE_SECONDS)),
    required("created_at", UtcTime),
)

# `store/records/identity.py` says what accounts and tokens are, and what each column means.
accounts = Table(
    "accounts",
    metadata,
    key(),
    required("name", Text),
    required("role", EnumText(Role)),
    part_of("host_id", "hosts", index=True),
    required("is_person", Boolean, server_default=false()),
    Column("email", Text),
    Column("muted_mail", JsonOf(list[NotificationKind])),
    Column("created_at", UtcTime),
    Column("disabled_at", UtcTime),
    Column("suspended_at", UtcTime),
    Column("issuer", Text),
    Column("subject", Text),
    Column("groups", Json),
    Column("groups_valid_until", UtcTime),
    required("admin_from_provider", Boolean, server_default=false()),
    index_where("uq_accounts_identity", "issuer IS NOT NULL", "issuer", "subject", unique=True),
    Column("directory_account", Text, unique=True, index=True),
    index_where("uq_accounts_person_name", "is_person", "name", unique=True),
)

memberships = Table(
    "memberships",
    metadata,
    part_of("account_id", "accounts", primary_key=True),
    refers("project_id", "projects", primary_key=True, index=True),
    required("role", EnumText(ProjectRole)),
    required("from_provider", Boolean),
)

_LIVE_OF_KIND = "revoked_at IS NULL AND kind ="
tokens = Table(
    "tokens",
    metadata,
    key(),
    part_of("account_id", "accounts", nullable=False, index=True),
    required("name", Text),
    required("kind", EnumText(TokenKind), server_default=TokenKind.SERVICE.value),
    required("digest", Text, unique=True),
    required("from_settings", Boolean),
    required("created_by", Text),
    required("created_at", UtcTime),
    Column("expires_at", UtcTime),
    required("renews", Boolean, server_default=false()),
    Column("last_used_at", UtcTime),
    Column("revoked_at", UtcTime),
    Column("suspended_at", UtcTime),
    index_where("uq_tokens_live_name", f"{_LIVE_OF_KIND} 'service'", "name", unique=True),
    index_where(
        "uq_tokens_own_name", f"{_LIVE_OF_KIND} 'personal'", "account_id", "name", unique=True
    ),
)

sessions = Table(
    "sessions",
    metadata,
    Column("digest", Text, primary_key=True),
    part_of("token_id", "tokens", nullable=False, index=True),
    required("expires_at", UtcTime),
)

idempotency_keys = Table(
    "idempotency_keys",
    metadata,
    part_of("token_id", "tokens", primary_key=True),
    Column("key", Text, primary_key=True),
    required("fingerprint", Text),
    Column("reply", Json),
    required("created_at", UtcTime, index=True),
)
