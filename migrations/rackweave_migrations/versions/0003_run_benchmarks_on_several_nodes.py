"""Give each node of a running benchmark a row of its own, so that one can run on several."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

_ID = sa.String(32).with_variant(sa.String(32, collation="C"), "postgresql")


def upgrade() -> None:
    op.create_table(
        "runners",
        sa.Column("node_id", _ID, nullable=False),
        sa.Column("benchmark_id", _ID, nullable=False),
        sa.Column("rank", sa.Integer(), nullable=False),
        sa.Column("agent_instance", sa.Text()),
        sa.Column("expires_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("log_lines", sa.Integer(), nullable=False),
        sa.Column("endpoint", sa.JSON()),
        sa.PrimaryKeyConstraint("node_id", name="pk_runners"),
        sa.ForeignKeyConstraint(["node_id"], ["nodes.id"], name="fk_runners_node_id"),
        sa.ForeignKeyConstraint(
            ["benchmark_id"], ["benchmarks.id"], name="fk_runners_benchmark_id"
        ),
    )
    op.create_index("ix_runners_benchmark_id", "runners", ["benchmark_id"])
    op.execute(
        "INSERT INTO runners (node_id, benchmark_id, rank, agent_instance, expires_at, log_lines) "
        "SELECT node_id, id, 0, agent_instance, expires_at, log_lines FROM benchmarks "
        "WHERE state = 'running'"
    )

    op.drop_index("uq_benchmarks_one_running", "benchmarks")
    op.add_column("benchmarks", sa.Column("all_nodes", sa.Boolean()))
    op.add_column("benchmarks", sa.Column("hosts", sa.JSON()))
    op.add_column("benchmarks", sa.Column("cause", sa.Text()))
    array = "json_array" if op.get_bind().dialect.name == "sqlite" else "json_build_array"
    op.execute(
        "UPDATE benchmarks SET all_nodes = FALSE, "
        f"hosts = (SELECT {array}(host_name) FROM nodes WHERE nodes.id = benchmarks.node_id), "
        "cause = CASE WHEN state = 'failed' THEN 'error' END"
    )
    with op.batch_alter_table("benchmarks") as benchmarks:
        benchmarks.alter_column("all_nodes", nullable=False)
        benchmarks.alter_column("hosts", nullable=False)
        benchmarks.drop_column("agent_instance")
        benchmarks.drop_column("expires_at")
