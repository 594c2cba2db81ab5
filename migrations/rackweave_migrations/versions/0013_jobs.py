"""Add checks of GPUs, and users' own jobs."""

import sqlalchemy as sa
from alembic import op

revision = "0013"
down_revision = "0012"

_ID = sa.String(32).with_variant(sa.String(32, collation="C"), "postgresql")
_TIME = sa.DateTime(timezone=True)


def _add_checks() -> None:
    for name in ("burn_in_seconds", "check_interval_seconds"):
        op.add_column("fabrics", sa.Column(name, sa.Integer(), server_default="0", nullable=False))
    for name in ("last_check", "check_history", "pending_check"):
        op.add_column("devices", sa.Column(name, sa.JSON()))
    op.add_column("devices", sa.Column("server_checked_at", _TIME))
    op.add_column("devices", sa.Column("suspected_by", _ID))
    only = sa.text("pending_check IS NOT NULL")
    op.create_index(
        "ix_devices_pending_check",
        "devices",
        ["fabric_id"],
        sqlite_where=only,
        postgresql_where=only,
    )


def _refers(table: str, column: str, to: str, ondelete: str | None = None) -> sa.Constraint:
    name = f"fk_{table}_{column}"
    return sa.ForeignKeyConstraint([column], [f"{to}.id"], name=name, ondelete=ondelete)


def _index(table: str, *columns: str) -> None:
    for column in columns:
        op.create_index(f"ix_{table}_{column}", table, [column])


def _add_user_jobs() -> None:
    op.add_column(
        "agents", sa.Column("allows_jobs", sa.Boolean(), server_default=sa.false(), nullable=False)
    )
    op.add_column("jobs", sa.Column("user_job_id", _ID))
    op.create_table(
        name := "job_files",
        sa.Column("id", _ID, nullable=False),
        sa.Column("project_id", _ID, nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("bytes", sa.BigInteger(), nullable=False),
        sa.Column("keep_until", _TIME, nullable=False),
        sa.PrimaryKeyConstraint("id", name=f"pk_{name}"),
        sa.UniqueConstraint("project_id", "digest", name=f"uq_{name}_project_id_digest"),
        _refers(name, "project_id", "projects"),
    )
    op.create_table(
        name := "user_jobs",
        sa.Column("id", _ID, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("project_id", _ID, nullable=False),
        sa.Column("program", sa.JSON(), nullable=False),
        sa.Column("resources", sa.JSON()),
        sa.Column("code", sa.Text(), nullable=False),
        sa.Column("code_file_id", _ID),
        sa.Column("variables", sa.JSON(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("outcome", sa.Text()),
        sa.Column("reason", sa.Text()),
        sa.Column("cause", sa.Text()),
        sa.Column("exit_status", sa.Integer()),
        sa.Column("restarts_used", sa.Integer(), nullable=False),
        sa.Column("holdup", sa.Text()),
        sa.Column("waiting_since", _TIME),
        sa.Column("next_try_at", _TIME),
        sa.Column("composition_id", _ID),
        sa.Column("attempt_id", _ID),
        sa.Column("output_files", sa.Integer(), nullable=False),
        sa.Column("output_bytes", sa.BigInteger(), nullable=False),
        sa.Column("outputs_deleted_at", _TIME),
        sa.Column("owner_id", _ID),
        sa.Column("owner", sa.Text()),
        sa.Column("created_by", sa.Text(), nullable=False),
        sa.Column("created_at", _TIME, nullable=False),
        sa.Column("ended_at", _TIME),
        sa.PrimaryKeyConstraint("id", name=f"pk_{name}"),
        _refers(name, "project_id", "projects"),
        _refers(name, "code_file_id", "job_files"),
        _refers(name, "composition_id", "compositions"),
        _refers(name, "owner_id", "accounts", "SET NULL"),
    )
    _index(name, "name", "project_id", "code_file_id", "state", "composition_id", "owner_id")
    kept = sa.text("ended_at IS NOT NULL AND outputs_deleted_at IS NULL")
    op.create_index(
        "ix_user_jobs_outputs_kept", name, ["ended_at"], sqlite_where=kept, postgresql_where=kept
    )
    op.create_table(
        name := "job_attempts",
        sa.Column("id", _ID, nullable=False),
        sa.Column("user_job_id", _ID, nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("device_ids", sa.JSON(), nullable=False),
        sa.Column("simulated", sa.Boolean(), nullable=False),
        sa.Column("p2p_off", sa.Boolean(), nullable=False),
        sa.Column("nodes_done", sa.Integer(), nullable=False),
        sa.Column("exit_status", sa.Integer()),
        sa.Column("progress", sa.JSON()),
        sa.Column("measurements", sa.JSON(), nullable=False),
        sa.Column("stopping_since", _TIME),
        sa.Column("nodes_checked", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=f"pk_{name}"),
        _refers(name, "id", "jobs"),
        _refers(name, "user_job_id", "user_jobs"),
    )
    _index(name, "user_job_id")
    op.create_table(
        name := "job_outputs",
        sa.Column("user_job_id", _ID, nullable=False),
        sa.Column("path", sa.Text(), nullable=False),
        sa.Column("file_id", _ID, nullable=False),
        sa.PrimaryKeyConstraint("user_job_id", "path", name=f"pk_{name}"),
        _refers(name, "user_job_id", "user_jobs", "CASCADE"),
        _refers(name, "file_id", "job_files"),
    )
    _index(name, "file_id")


def upgrade() -> None:
    _add_checks()
    _add_user_jobs()
