"""Add volumes, their arrays and their attachments."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"

_ID = sa.String(32).with_variant(sa.String(32, collation="C"), "postgresql")
_MOMENT = sa.DateTime(timezone=True)


def upgrade() -> None:
    op.create_table(
        "arrays",
        sa.Column("id", _ID, nullable=False),
        sa.Column("composition_id", _ID, nullable=False),
        sa.Column("fabric_id", _ID, nullable=False),
        sa.Column("host_id", _ID, nullable=False),
        sa.Column("drives", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(
            ["composition_id"], ["compositions.id"], name="fk_arrays_composition_id"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_arrays"),
        sa.UniqueConstraint("composition_id", name="uq_arrays_composition_id"),
    )
    op.create_index("ix_arrays_fabric_id", "arrays", ["fabric_id"])
    op.create_index("ix_arrays_host_id", "arrays", ["host_id"])

    op.create_table(
        "volumes",
        sa.Column("id", _ID, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("project_id", _ID, nullable=False),
        sa.Column("array_id", _ID),
        sa.Column("fabric", sa.Text(), nullable=False),
        sa.Column("host", sa.Text(), nullable=False),
        sa.Column("simulated", sa.Boolean(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("reason", sa.Text()),
        sa.Column("uuid", sa.Text(), nullable=False),
        sa.Column("protection", sa.Text(), nullable=False),
        sa.Column("format", sa.Text(), nullable=False),
        sa.Column("multi_writer", sa.Boolean(), nullable=False),
        sa.Column("size_bytes", sa.BigInteger(), nullable=False),
        sa.Column("member_bytes", sa.BigInteger(), nullable=False),
        sa.Column("members", sa.JSON(), nullable=False),
        sa.Column("width", sa.Integer()),
        sa.Column("overwrite", sa.Boolean(), nullable=False),
        sa.Column("sealed", sa.Boolean(), nullable=False),
        sa.Column("ordered", sa.Boolean(), nullable=False),
        sa.Column("created", sa.Boolean(), nullable=False),
        sa.Column("destroyed", sa.Boolean(), nullable=False),
        sa.Column("status", sa.JSON()),
        sa.Column("failure", sa.Text()),
        sa.Column("last_fill", sa.JSON()),
        sa.Column("created_by", sa.Text(), nullable=False),
        sa.Column("created_at", _MOMENT, nullable=False),
        sa.Column("ended_at", _MOMENT),
        sa.ForeignKeyConstraint(["array_id"], ["arrays.id"], name="fk_volumes_array_id"),
        sa.ForeignKeyConstraint(["project_id"], ["projects.id"], name="fk_volumes_project_id"),
        sa.PrimaryKeyConstraint("id", name="pk_volumes"),
    )
    op.create_index("ix_volumes_array_id", "volumes", ["array_id"])
    op.create_index("ix_volumes_name", "volumes", ["name"])
    op.create_index("ix_volumes_project_id", "volumes", ["project_id"])
    op.create_index(
        "uq_volumes_live_name",
        "volumes",
        ["project_id", "name"],
        unique=True,
        sqlite_where=sa.text("ended_at IS NULL"),
        postgresql_where=sa.text("ended_at IS NULL"),
    )

    op.create_table(
        "attachments",
        sa.Column("id", _ID, nullable=False),
        sa.Column("volume_id", _ID, nullable=False),
        sa.Column("composition_id", _ID, nullable=False),
        sa.Column("node", sa.Integer()),
        sa.Column("access", sa.Text(), nullable=False),
        sa.Column("exclusive", sa.Boolean(), nullable=False),
        sa.Column("named", sa.Boolean(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("reason", sa.Text()),
        sa.Column("fill_from", sa.Text()),
        sa.Column("filling", sa.JSON()),
        sa.Column("created_by", sa.Text(), nullable=False),
        sa.Column("created_at", _MOMENT, nullable=False),
        sa.Column("ended_at", _MOMENT),
        sa.ForeignKeyConstraint(
            ["composition_id"], ["compositions.id"], name="fk_attachments_composition_id"
        ),
        sa.ForeignKeyConstraint(["volume_id"], ["volumes.id"], name="fk_attachments_volume_id"),
        sa.PrimaryKeyConstraint("id", name="pk_attachments"),
    )
    op.create_index("ix_attachments_composition_id", "attachments", ["composition_id"])
    op.create_index("ix_attachments_volume_id", "attachments", ["volume_id"])
    op.create_index(
        "uq_attachments_writer",
        "attachments",
        ["volume_id"],
        unique=True,
        sqlite_where=sa.text("exclusive AND ended_at IS NULL"),
        postgresql_where=sa.text("exclusive AND ended_at IS NULL"),
    )

    op.create_table(
        "mounts",
        sa.Column("id", _ID, nullable=False),
        sa.Column("attachment_id", _ID, nullable=False),
        sa.Column("node_id", _ID, nullable=False),
        sa.Column("host_id", _ID, nullable=False),
        sa.Column("secret", sa.Text(), nullable=False),
        sa.Column("granted", sa.Boolean(), nullable=False),
        sa.Column("mounted", sa.Boolean(), nullable=False),
        sa.Column("was_mounted", sa.Boolean(), nullable=False),
        sa.Column("transport", sa.Text()),
        sa.Column("problem", sa.Text()),
        sa.ForeignKeyConstraint(
            ["attachment_id"], ["attachments.id"], name="fk_mounts_attachment_id"
        ),
        sa.ForeignKeyConstraint(["node_id"], ["nodes.id"], name="fk_mounts_node_id"),
        sa.PrimaryKeyConstraint("id", name="pk_mounts"),
    )
    op.create_index("ix_mounts_attachment_id", "mounts", ["attachment_id"])
    op.create_index("ix_mounts_host_id", "mounts", ["host_id"])
    op.create_index("ix_mounts_node_id", "mounts", ["node_id"])

    op.add_column(
        "compositions",
        sa.Column("serves_volumes", sa.Boolean(), server_default=sa.false(), nullable=False),
    )

    op.add_column("hosts", sa.Column("role", sa.Text()))
    op.add_column("hosts", sa.Column("stated_role", sa.Text()))
    op.add_column("hosts", sa.Column("portals", sa.JSON()))
    op.add_column("hosts", sa.Column("leftover_mounts", sa.JSON()))
    op.add_column("hosts", sa.Column("storage_report", sa.Text()))

    op.add_column("projects", sa.Column("volume_quota_gib", sa.Double()))
