"""Let fabrics be paused, and let old rows be found and deleted by an index."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"

_MOMENT = sa.DateTime(timezone=True)


def upgrade() -> None:
    op.add_column(
        "fabrics", sa.Column("paused", sa.Boolean(), server_default=sa.false(), nullable=False)
    )
    op.add_column("fabrics", sa.Column("restored_from", _MOMENT))
    op.add_column("hosts", sa.Column("storage_found", sa.JSON()))

    for column in ("subject", "subject_id"):
        op.drop_index(f"ix_events_{column}", "events")
    for column in ("subject", "subject_id", "action", "actor"):
        op.create_index(f"ix_events_{column}_id", "events", [column, "id"])

    for part in ("log", "samples"):
        op.add_column("benchmarks", sa.Column(f"{part}_purged_at", _MOMENT))
        kept = sa.text(f"ended_at IS NOT NULL AND {part}_purged_at IS NULL")
        op.create_index(
            f"ix_benchmarks_{part}_kept",
            "benchmarks",
            ["ended_at"],
            sqlite_where=kept,
            postgresql_where=kept,
        )

    # Deleting a composition looks for whatever refers to it or to its nodes.
    op.create_index("ix_benchmarks_node_id", "benchmarks", ["node_id"])
    op.create_index("ix_sweeps_composition_id", "sweeps", ["composition_id"])
    with op.batch_alter_table("holdings") as holdings:
        holdings.drop_constraint("fk_holdings_composition_id", type_="foreignkey")
