"""Keep count of what each fabric has free, and index the searches that a large site repeats."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"

_ID = sa.String(32).with_variant(sa.String(32, collation="C"), "postgresql")
_KINDS = ("gpu", "nvme", "nic", "fpga", "memory")
_FREE_HOSTS = """
    SELECT count(*) FROM hosts
    WHERE fabric_id = fabrics.id AND present AND in_service AND NOT is_foreign AND NOT has_devices
    AND NOT EXISTS (SELECT 1 FROM nodes WHERE host_id = hosts.id)
"""
_FREE = "SELECT count(*) FROM devices WHERE fabric_id = fabrics.id AND state = 'free' AND kind ="


def upgrade() -> None:
    op.create_table(
        "rooms",
        sa.Column("fabric_id", _ID, nullable=False),
        *(sa.Column(name, sa.Integer(), nullable=False) for name in ("hosts", *_KINDS)),
        sa.ForeignKeyConstraint(
            ["fabric_id"], ["fabrics.id"], name="fk_rooms_fabric_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("fabric_id", name="pk_rooms"),
    )
    counts = ", ".join(f"({_FREE} '{kind}')" for kind in _KINDS)
    op.execute(f"INSERT INTO rooms SELECT id, ({_FREE_HOSTS}), {counts} FROM fabrics")

    op.drop_index("ix_devices_fabric_id_state_kind", "devices")
    op.create_index("ix_devices_state_kind_id", "devices", ["state", "kind", "id"])

    live = sa.text("ended_at IS NULL")
    op.drop_index("uq_compositions_live_name", "compositions")
    op.create_index(
        "uq_compositions_live_name",
        "compositions",
        ["name", "project_id"],
        unique=True,
        sqlite_where=live,
        postgresql_where=live,
    )
