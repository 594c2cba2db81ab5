"""Add leases, quotas, the queue, profiles, and the record of who held which device when."""

from datetime import UTC

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"

_ID = sa.String(32).with_variant(sa.String(32, collation="C"), "postgresql")
_MOMENT = sa.DateTime(timezone=True)


def upgrade() -> None:
    op.add_column("projects", sa.Column("quotas", sa.JSON()))
    op.add_column("projects", sa.Column("longest_lease_seconds", sa.Integer()))
    for table, column in (("projects", "highest_priority"), ("compositions", "priority")):
        op.add_column(table, sa.Column(column, sa.Integer(), nullable=False, server_default="0"))
    for name, kind in (
        ("profile", sa.Text()),
        ("wish", sa.JSON()),
        ("demand", sa.JSON()),
        ("expected_start", _MOMENT),
        ("could_start_at", _MOMENT),
        ("lease_seconds", sa.Integer()),
        ("expires_at", _MOMENT),
        ("idle_seconds", sa.Integer()),
        ("notices", sa.JSON()),
        ("review_at", _MOMENT),
    ):
        op.add_column("compositions", sa.Column(name, kind))
    op.create_index("ix_compositions_review_at", "compositions", ["review_at"])
    op.add_column("nodes", sa.Column("quiet_since", _MOMENT))
    op.add_column("nodes", sa.Column("quiet_at", _MOMENT))
    op.create_table(
        "profiles",
        sa.Column("id", _ID, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("description", sa.Text()),
        sa.Column("shape", sa.JSON(), nullable=False),
        sa.Column("created_by", sa.Text(), nullable=False),
        sa.Column("created_at", _MOMENT, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_profiles"),
        sa.UniqueConstraint("name", name="uq_profiles_name"),
    )
    _add_holdings()


def _add_holdings() -> None:
    holdings = op.create_table(
        "holdings",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("project_id", _ID, nullable=False),
        sa.Column("composition_id", _ID, nullable=False),
        sa.Column("device_id", _ID, nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("model", sa.Text(), nullable=False),
        sa.Column("began", sa.Double(), nullable=False),
        sa.Column("ended", sa.Double()),
        sa.PrimaryKeyConstraint("id", name="pk_holdings"),
        sa.ForeignKeyConstraint(["project_id"], ["projects.id"], name="fk_holdings_project_id"),
        sa.ForeignKeyConstraint(
            ["composition_id"], ["compositions.id"], name="fk_holdings_composition_id"
        ),
    )
    op.create_index("ix_holdings_ended", "holdings", ["ended"])
    still = sa.text("ended IS NULL")
    op.create_index(
        "uq_holdings_open",
        "holdings",
        ["device_id"],
        unique=True,
        sqlite_where=still,
        postgresql_where=still,
    )

    # A present claim is known to have been held since its composition last changed shape.
    claims = sa.text(
        "SELECT project_id, composition_id, device_id, kind, model, intended_at FROM claims "
        "JOIN devices ON devices.id = device_id JOIN nodes ON nodes.id = node_id "
        "JOIN compositions ON compositions.id = composition_id"
    ).columns(intended_at=_MOMENT)
    rows = [dict(row) for row in op.get_bind().execute(claims).mappings()]
    for row in rows:
        since = row.pop("intended_at")
        row["began"] = since.replace(tzinfo=since.tzinfo or UTC).timestamp()
    op.bulk_insert(holdings, rows)
