"""Add people, who own their work and can be in several projects."""

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"

_ID = sa.String(32).with_variant(sa.String(32, collation="C"), "postgresql")
_TIME = sa.DateTime(timezone=True)


def _index_where(name: str, table: str, where: str, *columns: str, unique: bool = False) -> None:
    only = sa.text(where)
    op.create_index(name, table, columns, unique=unique, sqlite_where=only, postgresql_where=only)


def _add_people() -> None:
    """A service account's one project becomes a membership, like those of a person."""
    op.create_table(
        "memberships",
        sa.Column("account_id", _ID, nullable=False),
        sa.Column("project_id", _ID, nullable=False),
        sa.Column("role", sa.Text(), nullable=False),
        sa.Column("from_provider", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("account_id", "project_id", name="pk_memberships"),
        sa.ForeignKeyConstraint(["project_id"], ["projects.id"], name="fk_memberships_project_id"),
        sa.ForeignKeyConstraint(
            ["account_id"], ["accounts.id"], name="fk_memberships_account_id", ondelete="CASCADE"
        ),
    )
    op.create_index("ix_memberships_project_id", "memberships", ["project_id"])
    op.execute(
        "INSERT INTO memberships SELECT id, project_id, 'member', false FROM accounts"
        " WHERE project_id IS NOT NULL"
    )
    with op.batch_alter_table("accounts") as accounts:
        accounts.drop_column("project_id")
        accounts.add_column(
            sa.Column("is_person", sa.Boolean(), server_default=sa.false(), nullable=False)
        )
        accounts.add_column(sa.Column("email", sa.Text()))
        accounts.add_column(sa.Column("created_at", _TIME))
        accounts.add_column(sa.Column("disabled_at", _TIME))
    _index_where("uq_accounts_person_name", "accounts", "is_person", "name", unique=True)
    op.add_column("projects", sa.Column("person_quotas", sa.JSON()))


def _let_tokens_expire() -> None:
    op.add_column("tokens", sa.Column("kind", sa.Text(), server_default="service", nullable=False))
    op.add_column("tokens", sa.Column("expires_at", _TIME))
    op.add_column("tokens", sa.Column("last_used_at", _TIME))
    op.drop_index("uq_tokens_live_name", "tokens")
    live = "revoked_at IS NULL AND kind ="
    _index_where("uq_tokens_live_name", "tokens", f"{live} 'service'", "name", unique=True)
    own = ("account_id", "name")
    _index_where("uq_tokens_own_name", "tokens", f"{live} 'personal'", *own, unique=True)


def _add_owners() -> None:
    """All existing work was asked for with a service token, and so stays its project's."""
    for table in ("compositions", "volumes", "attachments", "jobs", "sweeps", "holdings", "events"):
        op.add_column(table, sa.Column("owner", sa.Text()))
    op.add_column("devices", sa.Column("kept_owner", sa.Text()))
    _index_where("ix_events_owner_id", "events", "owner IS NOT NULL", "owner", "id")


def _add_reservations_and_windows() -> None:
    op.add_column("compositions", sa.Column("starts_at", _TIME))
    version = sa.Column("calendar_version", sa.Integer(), server_default="0", nullable=False)
    op.add_column("fabrics", version)
    op.create_index("ix_fabrics_calendar_version", "fabrics", ["calendar_version"])
    name = "maintenance_windows"
    op.create_table(
        name,
        sa.Column("id", _ID, nullable=False),
        sa.Column("fabric_id", _ID, nullable=False),
        sa.Column("switch", sa.Text()),
        sa.Column("host_id", _ID),
        sa.Column("starts_at", _TIME, nullable=False),
        sa.Column("ends_at", _TIME, nullable=False),
        sa.Column("note", sa.Text()),
        sa.Column("created_by", sa.Text(), nullable=False),
        sa.Column("created_at", _TIME, nullable=False),
        sa.PrimaryKeyConstraint("id", name=f"pk_{name}"),
        *(
            sa.ForeignKeyConstraint(
                [column], [f"{table}.id"], name=f"fk_{name}_{column}", ondelete="CASCADE"
            )
            for column, table in (("fabric_id", "fabrics"), ("host_id", "hosts"))
        ),
    )
    for column in ("fabric_id", "ends_at"):
        op.create_index(f"ix_{name}_{column}", name, [column])


def _add_idle_limits_and_prices() -> None:
    op.add_column("agents", sa.Column("gpu_readings", sa.JSON()))
    op.add_column("projects", sa.Column("idle_limit_seconds", sa.Integer()))
    op.create_table(
        "prices",
        sa.Column("id", _ID, nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("model", sa.Text()),
        sa.Column("per_hour", sa.Text(), nullable=False),
        sa.Column("currency", sa.Text(), nullable=False),
        sa.Column("starts_at", _TIME),
        sa.Column("created_by", sa.Text(), nullable=False),
        sa.Column("created_at", _TIME, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_prices"),
    )


def _add_notifications() -> None:
    op.create_table(
        "notification_routes",
        sa.Column("id", _ID, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("type", sa.Text(), nullable=False),
        sa.Column("project_id", _ID),
        sa.Column("url", sa.Text(), nullable=False),
        sa.Column("secret", sa.Text()),
        sa.Column("muted", sa.JSON(), nullable=False),
        sa.Column("enabled", sa.Boolean(), nullable=False),
        sa.Column("error", sa.Text()),
        sa.Column("failing_since", _TIME),
        sa.Column("last_sent_at", _TIME),
        sa.Column("created_by", sa.Text(), nullable=False),
        sa.Column("created_at", _TIME, nullable=False),
        sa.Column("updated_at", _TIME, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_notification_routes"),
        sa.UniqueConstraint("name", name="uq_notification_routes_name"),
        sa.ForeignKeyConstraint(
            ["project_id"], ["projects.id"], name="fk_notification_routes_project_id"
        ),
    )
    op.create_table(
        "deliveries",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("route_id", _ID, nullable=False),
        sa.Column("user", sa.Text()),
        sa.Column("message", sa.JSON(), nullable=False),
        sa.Column("repeat_key", sa.Text()),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("reason", sa.Text()),
        sa.Column("attempts", sa.Integer(), nullable=False),
        sa.Column("created_at", _TIME, nullable=False),
        sa.Column("due_at", _TIME),
        sa.Column("claimed_until", _TIME),
        sa.Column("ended_at", _TIME),
        sa.PrimaryKeyConstraint("id", name="pk_deliveries"),
        sa.ForeignKeyConstraint(
            ["route_id"],
            ["notification_routes.id"],
            name="fk_deliveries_route_id",
            ondelete="CASCADE",
        ),
    )
    op.create_index("ix_deliveries_state", "deliveries", ["state"])
    op.create_index("ix_deliveries_ended_at", "deliveries", ["ended_at"])
    op.create_index("ix_deliveries_route_id_id", "deliveries", ["route_id", "id"])
    _index_where("ix_deliveries_due", "deliveries", "due_at IS NOT NULL", "route_id", "due_at")
    _index_where("ix_deliveries_repeat_key", "deliveries", "repeat_key IS NOT NULL", "repeat_key")
    op.create_table(
        "reported_concerns",
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("subject_id", _ID, nullable=False),
        sa.Column("reported_at", _TIME, nullable=False),
        sa.Column("was_resolved", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("kind", "subject_id", name="pk_reported_concerns"),
    )
    op.add_column("accounts", sa.Column("muted_mail", sa.JSON()))
    op.add_column("compositions", sa.Column("reminded_of", _TIME))
    op.add_column("devices", sa.Column("erase_warning_at", _TIME))


def _add_signing_in() -> None:
    def flag(name: str) -> sa.Column[bool]:
        return sa.Column(name, sa.Boolean(), server_default=sa.false(), nullable=False)

    op.add_column("accounts", sa.Column("issuer", sa.Text()))
    op.add_column("accounts", sa.Column("subject", sa.Text()))
    op.add_column("accounts", sa.Column("groups", sa.JSON()))
    op.add_column("accounts", sa.Column("groups_valid_until", _TIME))
    op.add_column("accounts", flag("admin_from_provider"))
    op.add_column("accounts", sa.Column("suspended_at", _TIME))
    identity = ("issuer", "subject")
    _index_where("uq_accounts_identity", "accounts", "issuer IS NOT NULL", *identity, unique=True)
    op.add_column("tokens", flag("renews"))
    op.create_table(
        "group_mappings",
        sa.Column("id", _ID, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("role", sa.Text(), nullable=False),
        sa.Column("project_id", _ID),
        sa.Column("created_at", _TIME, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_group_mappings"),
        sa.ForeignKeyConstraint(
            ["project_id"], ["projects.id"], name="fk_group_mappings_project_id", ondelete="CASCADE"
        ),
    )
    op.create_table(
        "sign_in_codes",
        sa.Column("id", _ID, nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("user_code_digest", sa.Text()),
        sa.Column("account_id", _ID),
        sa.Column("machine", sa.Text()),
        sa.Column("address", sa.Text()),
        sa.Column("created_at", _TIME, nullable=False),
        sa.Column("expires_at", _TIME, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_sign_in_codes"),
        sa.UniqueConstraint("digest", name="uq_sign_in_codes_digest"),
        sa.UniqueConstraint("user_code_digest", name="uq_sign_in_codes_user_code_digest"),
        sa.ForeignKeyConstraint(
            ["account_id"], ["accounts.id"], name="fk_sign_in_codes_account_id", ondelete="CASCADE"
        ),
    )


def _add_logins() -> None:
    op.create_table(
        "ssh_keys",
        sa.Column("id", _ID, nullable=False),
        sa.Column("account_id", _ID, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("public_key", sa.Text(), nullable=False),
        sa.Column("created_at", _TIME, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_ssh_keys"),
        sa.ForeignKeyConstraint(
            ["account_id"], ["accounts.id"], name="fk_ssh_keys_account_id", ondelete="CASCADE"
        ),
    )
    op.create_index("ix_ssh_keys_account_id", "ssh_keys", ["account_id"])
    op.add_column("accounts", sa.Column("directory_account", sa.Text()))
    op.create_index("ix_accounts_directory_account", "accounts", ["directory_account"], unique=True)
    op.add_column("agents", sa.Column("logins", sa.JSON()))
    op.add_column("compositions", sa.Column("shared_with", sa.JSON()))
    op.add_column(
        "compositions",
        sa.Column("scratch", sa.Boolean(), server_default=sa.false(), nullable=False),
    )


def upgrade() -> None:
    _add_people()
    _let_tokens_expire()
    _add_owners()
    _add_reservations_and_windows()
    _add_idle_limits_and_prices()
    _add_notifications()
    _add_signing_in()
    _add_logins()
