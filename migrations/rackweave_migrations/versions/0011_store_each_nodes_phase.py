"""Store each node's phase and each fabric's last observation, and give some things plain names."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"

_ID = sa.String(32).with_variant(sa.String(32, collation="C"), "postgresql")
_COUNTED = ("hosts", "gpu", "nvme", "nic", "fpga", "memory")


def _rename_table(old: str, new: str, *columns: sa.Column[int] | sa.Column[float]) -> None:
    """By copying, since SQLite cannot rename the table's constraints."""
    op.create_table(
        new,
        sa.Column("fabric_id", _ID, nullable=False),
        *columns,
        sa.ForeignKeyConstraint(
            ["fabric_id"], ["fabrics.id"], name=f"fk_{new}_fabric_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("fabric_id", name=f"pk_{new}"),
    )
    names = ", ".join(["fabric_id", *(column.name for column in columns)])
    op.execute(f"INSERT INTO {new} ({names}) SELECT {names} FROM {old}")
    op.drop_table(old)


def _split_jobs_from_benchmarks() -> None:
    moment = sa.DateTime(timezone=True)
    moved: list[sa.Column[Any]] = [
        sa.Column("composition_id", _ID, nullable=False),
        sa.Column("node_id", _ID, nullable=False),
        sa.Column("all_nodes", sa.Boolean(), nullable=False),
        sa.Column("hosts", sa.JSON(), nullable=False),
        sa.Column("timeout_seconds", sa.Integer(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("reason", sa.Text()),
        sa.Column("cancelling", sa.Boolean(), nullable=False),
        sa.Column("cause", sa.Text()),
        sa.Column("log_lines", sa.Integer(), nullable=False),
        sa.Column("created_by", sa.Text(), nullable=False),
        sa.Column("created_at", moment, nullable=False),
        *(sa.Column(name, moment) for name in ("started_at", "ended_at", "log_purged_at")),
    ]
    jobs = op.create_table(
        "jobs",
        sa.Column("id", _ID, nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("host_ids", sa.JSON(), nullable=False),
        *moved,
        sa.ForeignKeyConstraint(
            ["composition_id"], ["compositions.id"], name="fk_jobs_composition_id"
        ),
        sa.ForeignKeyConstraint(["node_id"], ["nodes.id"], name="fk_jobs_node_id"),
        sa.PrimaryKeyConstraint("id", name="pk_jobs"),
    )
    names = ", ".join(column.name for column in moved)
    op.execute(
        f"INSERT INTO jobs (id, kind, host_ids, {names})"
        f" SELECT id, 'benchmark', '[]', {names} FROM benchmarks"
    )
    if host_ids := _host_ids_of_benchmarks():
        op.get_bind().execute(jobs.update().where(jobs.c.id == sa.bindparam("key")), host_ids)

    for columns in (["composition_id"], ["node_id"], ["state", "node_id"]):
        op.drop_index(f"ix_benchmarks_{'_'.join(columns)}", "benchmarks")
        op.create_index(f"ix_jobs_{'_'.join(columns)}", "jobs", columns)
    op.drop_index("ix_benchmarks_log_kept", "benchmarks")
    op.drop_index("ix_benchmarks_samples_kept", "benchmarks")
    op.drop_index("ix_runners_benchmark_id", "runners")
    op.execute("ALTER TABLE benchmarks RENAME COLUMN job TO parameters")
    op.execute("ALTER TABLE sweeps RENAME COLUMN letting_go TO release_requested")
    with op.batch_alter_table("benchmarks") as batch:
        for name in ("composition_id", "node_id"):
            batch.drop_constraint(f"fk_benchmarks_{name}", type_="foreignkey")
        for column in moved:
            batch.drop_column(column.name)
        batch.create_foreign_key("fk_benchmarks_id", "jobs", ["id"], ["id"], ondelete="CASCADE")
    for table, on_delete in (("runners", None), ("log_lines", "CASCADE")):
        op.execute(f"ALTER TABLE {table} RENAME COLUMN benchmark_id TO job_id")
        with op.batch_alter_table(table) as batch:
            batch.drop_constraint(f"fk_{table}_benchmark_id", type_="foreignkey")
            name = f"fk_{table}_job_id"
            batch.create_foreign_key(name, "jobs", ["job_id"], ["id"], ondelete=on_delete)
    op.create_index("ix_runners_job_id", "runners", ["job_id"])
    for name, table, key, condition in (
        ("ix_jobs_log_kept", "jobs", "ended_at", "ended_at IS NOT NULL AND log_purged_at IS NULL"),
        ("ix_benchmarks_samples_kept", "benchmarks", "id", "samples_purged_at IS NULL"),
    ):
        where = sa.text(condition)
        op.create_index(name, table, [key], sqlite_where=where, postgresql_where=where)


def _host_ids_of_benchmarks() -> list[dict[str, Any]]:
    """A node loses its host's id at the release, but a started benchmark has it in its context."""
    connection, found = op.get_bind(), []
    nodes = sa.text("SELECT id, host_id FROM nodes WHERE composition_id = :id ORDER BY id")
    context = sa.text("SELECT context FROM benchmarks WHERE id = :id").columns(context=sa.JSON)
    runs = sa.text("SELECT id, composition_id, node_id, all_nodes FROM benchmarks")
    for run in connection.execute(runs).all():
        hosts = {n.id: n.host_id for n in connection.execute(nodes, {"id": run.composition_id})}
        if started := connection.scalar(context, {"id": run.id}):
            then = (node["host_id"] for node in started["composition"]["nodes"])
            hosts = dict(zip(hosts, then, strict=False))
        own = [host for node, host in hosts.items() if run.all_nodes or node == run.node_id]
        found.append({"key": run.id, "host_ids": [host for host in own if host]})
    return found


def _give_each_token_an_account() -> None:
    """The role and the scope move to a service account, which has the token's name."""
    op.create_table(
        "accounts",
        sa.Column("id", _ID, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("role", sa.Text(), nullable=False),
        sa.Column("project_id", _ID),
        sa.Column("host_id", _ID),
        sa.ForeignKeyConstraint(["project_id"], ["projects.id"], name="fk_accounts_project_id"),
        sa.ForeignKeyConstraint(
            ["host_id"], ["hosts.id"], name="fk_accounts_host_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_accounts"),
    )
    op.create_index("ix_accounts_host_id", "accounts", ["host_id"])
    op.add_column("tokens", sa.Column("account_id", _ID))
    op.execute("UPDATE tokens SET account_id = 'acc' || substr(id, 4)")
    op.execute(
        "INSERT INTO accounts SELECT account_id, name, role, project_id, host_id FROM tokens"
    )
    op.drop_index("ix_tokens_host_id", "tokens")
    with op.batch_alter_table("tokens") as tokens:
        for column in ("role", "project_id", "host_id"):
            tokens.drop_column(column)
        tokens.alter_column("account_id", nullable=False)
        tokens.create_foreign_key(
            "fk_tokens_account_id", "accounts", ["account_id"], ["id"], ondelete="CASCADE"
        )
    op.create_index("ix_tokens_account_id", "tokens", ["account_id"])


def _add_owner(table: str) -> None:
    """Work recorded only a token's name, and a revoked token's name can be used again.

    So the work belongs to the last token of that name that was issued before it was asked for.
    """
    with op.batch_alter_table(table) as work:
        work.add_column(sa.Column("owner_id", _ID))
        work.create_foreign_key(
            f"fk_{table}_owner_id", "accounts", ["owner_id"], ["id"], ondelete="SET NULL"
        )
    op.create_index("ix_tokens_by_name", "tokens", ["name", "created_at"])
    op.execute(
        f"UPDATE {table} SET owner_id = (SELECT account_id FROM tokens"
        f" WHERE tokens.name = {table}.created_by AND tokens.created_at <= {table}.created_at"
        " ORDER BY tokens.created_at DESC LIMIT 1)"
    )
    op.drop_index("ix_tokens_by_name", "tokens")
    op.create_index(f"ix_{table}_owner_id", table, ["owner_id"])


def _add_bookings() -> None:
    """The table starts empty. The queue's scheduler fills it when the server starts."""
    op.add_column("compositions", sa.Column("waits_for", sa.Text()))
    version = sa.Column("version", sa.BigInteger(), server_default="0", nullable=False)
    op.add_column("free_counts", version)
    op.create_table(
        "bookings",
        sa.Column("id", _ID, nullable=False),
        sa.Column("fabric_id", _ID, nullable=False),
        sa.Column("composition_id", _ID),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("priority", sa.Integer(), nullable=False),
        sa.Column("resource_ids", sa.JSON(), nullable=False),
        sa.Column("drive_ids", sa.JSON(), nullable=False),
        sa.Column("starts_at", sa.Double(), nullable=False),
        sa.Column("ends_at", sa.Double()),
        sa.Column("drive_grace_seconds", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_bookings"),
        *(
            sa.ForeignKeyConstraint(
                [column], [f"{table}.id"], name=f"fk_bookings_{column}", ondelete="CASCADE"
            )
            for column, table in (("fabric_id", "fabrics"), ("composition_id", "compositions"))
        ),
    )
    for column in ("fabric_id", "composition_id"):
        op.create_index(f"ix_bookings_{column}", "bookings", [column])


def _let_sweeps_act_for_accounts() -> None:
    op.execute("UPDATE sweeps SET owner_id = 'acc' || substr(token_id, 4)")
    with op.batch_alter_table("sweeps") as sweeps:
        sweeps.drop_column("token_id")


def _index_devices() -> None:
    if op.get_bind().dialect.name == "postgresql":
        op.create_index("ix_devices_model", "devices", [sa.text("lower(model)"), "fabric_id"])
    for name, key, condition in (
        ("ix_devices_present", "kind", "health != 'missing'"),
        ("ix_devices_built_in", "attached_host_id", "built_in"),
        ("ix_devices_attention", "id", "(health != 'ok') = in_service OR NOT in_service"),
    ):
        where = sa.text(condition)
        op.create_index(name, "devices", [key], sqlite_where=where, postgresql_where=where)


def upgrade() -> None:
    _split_jobs_from_benchmarks()
    _give_each_token_an_account()
    for table in ("compositions", "volumes", "attachments", "jobs", "sweeps"):
        _add_owner(table)
    _let_sweeps_act_for_accounts()
    op.add_column("nodes", sa.Column("phase", sa.Text(), server_default="settled", nullable=False))
    # A node that was further on than `verifying` repeats that step, which changes nothing.
    op.execute(
        "UPDATE nodes SET phase = CASE WHEN NOT (applied OR verify_only) THEN 'changing'"
        " WHEN composition_id IN (SELECT id FROM compositions WHERE state = 'releasing')"
        " THEN 'cleaning' ELSE 'verifying' END WHERE due_at IS NOT NULL"
    )
    op.drop_column("nodes", "applied")
    op.add_column("fabrics", sa.Column("observation_digest", sa.Text()))
    op.execute("ALTER TABLE nodes RENAME COLUMN last_setback TO last_failure")
    op.execute("ALTER TABLE compositions RENAME COLUMN wish TO placement_request")
    op.execute("ALTER TABLE compositions RENAME COLUMN intended_at TO progressed_at")
    counts = (sa.Column(name, sa.Integer(), nullable=False) for name in _COUNTED)
    _rename_table("rooms", "free_counts", *counts)
    _rename_table(
        "leases",
        "fabric_leases",
        sa.Column("fence", sa.BigInteger(), nullable=False),
        sa.Column("expires_at", sa.Double(), nullable=False),
    )
    _add_bookings()
    _index_devices()
