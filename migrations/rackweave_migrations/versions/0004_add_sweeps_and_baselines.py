"""Add sweeps with their points, and baselines with each run's standing against one."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"

_ID = sa.String(32).with_variant(sa.String(32, collation="C"), "postgresql")
_MOMENT = sa.DateTime(timezone=True)


def _refers(
    table: str, column: str, target: str, ondelete: str | None = None
) -> sa.ForeignKeyConstraint:
    name = f"fk_{table}_{column}"
    return sa.ForeignKeyConstraint([column], [f"{target}.id"], name=name, ondelete=ondelete)


def upgrade() -> None:
    op.add_column("benchmarks", sa.Column("standing", sa.JSON()))
    op.create_table(
        "baselines",
        sa.Column("benchmark_id", _ID, nullable=False),
        sa.Column("project_id", _ID, nullable=False),
        sa.Column("shape_digest", sa.Text(), nullable=False),
        sa.Column("tolerance", sa.Double(), nullable=False),
        sa.Column("created_by", sa.Text(), nullable=False),
        sa.Column("created_at", _MOMENT, nullable=False),
        sa.PrimaryKeyConstraint("benchmark_id", name="pk_baselines"),
        sa.UniqueConstraint(
            "project_id", "shape_digest", name="uq_baselines_project_id_shape_digest"
        ),
        _refers("baselines", "benchmark_id", "benchmarks"),
        _refers("baselines", "project_id", "projects"),
    )

    op.create_table(
        "sweeps",
        sa.Column("id", _ID, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("project_id", _ID, nullable=False),
        sa.Column("token_id", _ID, nullable=False),
        sa.Column("suite", sa.Text()),
        sa.Column("description", sa.Text()),
        sa.Column("size", sa.Text(), nullable=False),
        sa.Column("setup", sa.JSON(), nullable=False),
        sa.Column("experiments", sa.JSON(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("outcome", sa.Text()),
        sa.Column("reason", sa.Text()),
        sa.Column("holdup", sa.Text()),
        sa.Column("waiting_since", _MOMENT),
        sa.Column("composition_id", _ID),
        sa.Column("letting_go", sa.Boolean(), nullable=False),
        sa.Column("created_by", sa.Text(), nullable=False),
        sa.Column("created_at", _MOMENT, nullable=False),
        sa.Column("ended_at", _MOMENT),
        sa.PrimaryKeyConstraint("id", name="pk_sweeps"),
        _refers("sweeps", "project_id", "projects"),
        _refers("sweeps", "token_id", "tokens"),
        _refers("sweeps", "composition_id", "compositions"),
    )
    for column in ("name", "project_id", "state"):
        op.create_index(f"ix_sweeps_{column}", "sweeps", [column])
    live = sa.text("ended_at IS NULL")
    op.create_index(
        "uq_sweeps_live_name",
        "sweeps",
        ["project_id", "name"],
        unique=True,
        sqlite_where=live,
        postgresql_where=live,
    )

    op.create_table(
        "sweep_points",
        sa.Column("id", _ID, nullable=False),
        sa.Column("sweep_id", _ID, nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("experiment", sa.Text(), nullable=False),
        sa.Column("coordinates", sa.JSON(), nullable=False),
        sa.Column("parameters", sa.JSON(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("reason", sa.Text()),
        sa.Column("retried", sa.Boolean(), nullable=False),
        sa.Column("benchmark_id", _ID),
        sa.PrimaryKeyConstraint("id", name="pk_sweep_points"),
        _refers("sweep_points", "sweep_id", "sweeps", ondelete="CASCADE"),
        _refers("sweep_points", "benchmark_id", "benchmarks"),
    )
    op.create_index("ix_sweep_points_sweep_id", "sweep_points", ["sweep_id"])
