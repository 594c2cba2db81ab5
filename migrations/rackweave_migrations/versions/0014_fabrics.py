"""Add enrolment, pooled memory, fabric trials, recordings, and sweeps of users' scripts."""

import sqlalchemy as sa
from alembic import op

revision = "0014"
down_revision = "0013"

_ID = sa.String(32).with_variant(sa.String(32, collation="C"), "postgresql")


def _add_enrolment() -> None:
    op.create_table(
        "enrolments",
        sa.Column("id", _ID, nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("waiting_ids", sa.JSON(), nullable=False),
        sa.Column("joined_ids", sa.JSON(), nullable=False),
        sa.Column("replace", sa.Boolean(), nullable=False),
        sa.Column("created_by_id", _ID, nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("expires_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_enrolments"),
        sa.UniqueConstraint("digest", name="uq_enrolments_digest"),
        sa.ForeignKeyConstraint(
            ["created_by_id"],
            ["accounts.id"],
            name="fk_enrolments_created_by_id",
            ondelete="CASCADE",
        ),
    )


def _add_event_devices() -> None:
    op.add_column("events", sa.Column("devices", sa.JSON()))
    by_a_token = sa.text("actor_id IS NOT NULL")
    op.create_index(
        "ix_events_actor_id_id",
        "events",
        ["actor_id", "id"],
        sqlite_where=by_a_token,
        postgresql_where=by_a_token,
    )
    if op.get_bind().dialect.name == "postgresql":
        op.execute(
            "CREATE INDEX ix_events_devices ON events USING gin ((devices::jsonb) jsonb_path_ops)"
            " WHERE devices IS NOT NULL"
        )


def _add_lost_p2p() -> None:
    op.add_column(
        "compositions",
        sa.Column("lost_only_p2p", sa.Boolean(), server_default=sa.false(), nullable=False),
    )


def _add_inviters() -> None:
    with op.batch_alter_table("sign_in_codes") as table:
        table.add_column(sa.Column("invited_by_id", _ID))
        name = "fk_sign_in_codes_invited_by_id"
        table.create_foreign_key(name, "accounts", ["invited_by_id"], ["id"], ondelete="CASCADE")


def _add_job_sweeps() -> None:
    op.add_column("sweeps", sa.Column("program", sa.JSON()))
    op.add_column("sweeps", sa.Column("code_file_id", _ID))
    op.create_index("ix_sweeps_code_file_id", "sweeps", ["code_file_id"])
    op.add_column("sweep_points", sa.Column("job_id", _ID))
    op.add_column("user_jobs", sa.Column("sweep_id", _ID))


def _add_job_images() -> None:
    op.add_column(
        "agents", sa.Column("runs_images", sa.Boolean(), server_default=sa.false(), nullable=False)
    )


def _add_kubernetes() -> None:
    op.add_column("compositions", sa.Column("managed_by", sa.Text()))


def _add_skipped() -> None:
    op.add_column("fabrics", sa.Column("skipped", sa.JSON()))
    op.add_column(
        "fabrics", sa.Column("skipped_count", sa.Integer(), nullable=False, server_default="0")
    )


def _keep_redfish_hosts() -> None:
    """Tell the Redfish driver, which now joins a server's ports, which ports are hosts in use.

    Their compositions and agents then keep them. A foreign port stays apart too, or the host that
    it joined would become foreign.
    """
    used = sa.text(
        "SELECT fabric_id, ref FROM hosts JOIN fabrics ON fabrics.id = fabric_id"
        " WHERE driver = 'redfish' AND (agentless OR NOT in_service OR is_foreign"
        " OR hosts.id IN (SELECT host_id FROM agents) OR hosts.id IN (SELECT host_id FROM nodes))"
        " ORDER BY ref"
    )
    refs: dict[str, list[str]] = {}
    for fabric_id, ref in op.get_bind().execute(used):
        refs.setdefault(fabric_id, []).append(ref)
    states = sa.table("driver_states", sa.column("fabric_id"), sa.column("state", sa.JSON()))
    for fabric_id, hosts in refs.items():
        its = states.c.fabric_id == fabric_id
        state = op.get_bind().execute(sa.select(states.c.state).where(its)).scalar_one()
        op.execute(states.update().where(its).values(state=state | {"hosts": hosts}))


def _add_memory() -> None:
    op.add_column(
        "devices", sa.Column("zeroed", sa.Boolean(), server_default=sa.false(), nullable=False)
    )
    untracked = "kind = 'memory' AND NOT stores_data"
    claimed = "id IN (SELECT device_id FROM claims)"
    on_mock = "fabric_id IN (SELECT id FROM fabrics WHERE driver = 'mock')"
    why = "Rackweave has no record of having erased it"
    for changes, condition in (
        ("contents = 'used'", claimed),
        ("contents = 'blank'", f"{on_mock} AND NOT is_foreign"),
        (f"contents = 'unknown', hold_reason = '{why}'", "TRUE"),
    ):
        op.execute(
            f"UPDATE devices SET stores_data = TRUE, {changes} WHERE {untracked} AND {condition}"
        )
    op.execute("""
        UPDATE devices SET state = 'held'
        WHERE kind = 'memory' AND state = 'free' AND contents = 'unknown'
    """)
    op.execute("""
        UPDATE free_counts SET memory = (
            SELECT count(*) FROM devices
            WHERE fabric_id = free_counts.fabric_id AND state = 'free' AND kind = 'memory'
        )
    """)


def _add_trials() -> None:
    json, time = sa.JSON(none_as_null=True), sa.DateTime(timezone=True)
    op.add_column("fabrics", sa.Column("trial_results", json))
    op.add_column("hosts", sa.Column("trial_id", _ID))
    op.add_column("devices", sa.Column("trial_id", _ID))
    flags = ["allow_power_cycle", "ignore_agent", "simulated", "is_cancelled"]
    flags += ["has_changed_parts", "may_be_off"]
    op.create_table(
        "trials",
        sa.Column("id", _ID, nullable=False),
        *(sa.Column(name, _ID, nullable=False) for name in ("fabric_id", "host_id")),
        *(sa.Column(name, sa.Text, nullable=False) for name in ("host", "state", "created_by")),
        *(sa.Column(name, sa.Boolean, nullable=False) for name in flags),
        *(
            sa.Column(name, json, nullable=False)
            for name in ("devices", "erase", "checks", "times", "warnings")
        ),
        *(sa.Column(name, sa.Text) for name in ("stop_reason", "holdup", "last_failure")),
        *(sa.Column(name, json) for name in ("baseline", "task", "answer")),
        *(sa.Column(name, time) for name in ("due_at", "ended_at")),
        sa.Column("created_at", time, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_trials"),
        sa.ForeignKeyConstraint(
            ["fabric_id"], ["fabrics.id"], name="fk_trials_fabric_id", ondelete="CASCADE"
        ),
    )
    op.create_index("ix_trials_fabric_id", "trials", ["fabric_id"])
    op.create_index("ix_trials_due_at", "trials", ["due_at"])
    op.create_table(
        "recordings",
        sa.Column("id", _ID, nullable=False),
        *(
            sa.Column(name, sa.Text, nullable=False)
            for name in ("kind", "fabric", "driver", "reason", "content")
        ),
        sa.Column("config", json, nullable=False),
        sa.Column("created_at", time, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_recordings"),
    )


def _add_deleted_drives() -> None:
    op.create_table(
        name := "deleted_drives",
        sa.Column("fabric_id", _ID, nullable=False),
        sa.Column("ref", sa.Text(), nullable=False),
        sa.Column("erasable", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("fabric_id", "ref", name=f"pk_{name}"),
        sa.ForeignKeyConstraint(
            ["fabric_id"], ["fabrics.id"], name=f"fk_{name}_fabric_id", ondelete="CASCADE"
        ),
    )


def _add_backup_attempts() -> None:
    op.create_table(
        "backup_attempts",
        sa.Column("id", _ID, nullable=False),
        sa.Column("machine", sa.Text(), nullable=False),
        sa.Column("file", sa.Text(), nullable=False),
        sa.Column("size_bytes", sa.BigInteger()),
        sa.Column("error", sa.Text()),
        sa.Column("by_timer", sa.Boolean(), nullable=False),
        sa.Column("overdue_at", sa.DateTime(timezone=True)),
        sa.Column("ended_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_backup_attempts"),
    )


def upgrade() -> None:
    _add_enrolment()
    _add_backup_attempts()
    _add_event_devices()
    _add_inviters()
    _add_lost_p2p()
    _add_job_sweeps()
    _add_job_images()
    _add_kubernetes()
    _add_skipped()
    _keep_redfish_hosts()
    _add_memory()
    _add_trials()
    _add_deleted_drives()
