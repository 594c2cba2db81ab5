"""The first schema."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

ID = sa.String(32).with_variant(sa.String(32, collation="C"), "postgresql")


def upgrade() -> None:
    op.create_table(
        "fabrics",
        sa.Column("id", ID, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("driver", sa.Text(), nullable=False),
        sa.Column("config", sa.JSON(), nullable=False),
        sa.Column("capabilities", sa.JSON(), nullable=False),
        sa.Column("address", sa.Text()),
        sa.Column("observe_seconds", sa.Integer(), nullable=False),
        sa.Column("observe_at", sa.DateTime(timezone=True)),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("discovery_pending", sa.Boolean(), nullable=False),
        sa.Column("observed_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("error", sa.Text()),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_fabrics"),
        sa.UniqueConstraint("address", name="uq_fabrics_address"),
        sa.UniqueConstraint("name", name="uq_fabrics_name"),
    )
    op.create_index("ix_fabrics_discovery_pending", "fabrics", ["discovery_pending"])
    op.create_index("ix_fabrics_observe_at", "fabrics", ["observe_at"])

    op.create_table(
        "projects",
        sa.Column("id", ID, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_projects"),
        sa.UniqueConstraint("name", name="uq_projects_name"),
    )
    op.create_table(
        "compositions",
        sa.Column("id", ID, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("project_id", ID, nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("reason", sa.Text()),
        sa.Column("shape", sa.JSON(), nullable=False),
        sa.Column("committed_shape", sa.JSON()),
        sa.Column("tentative", sa.Boolean(), nullable=False),
        sa.Column("rolled_back", sa.Boolean(), nullable=False),
        sa.Column("allow_power_cycle", sa.Boolean(), nullable=False),
        sa.Column("auto_repair", sa.Boolean(), nullable=False),
        sa.Column("ignore_agent", sa.Boolean(), nullable=False),
        sa.Column("generation", sa.Integer(), nullable=False),
        sa.Column("intended_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("created_by", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("updated_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("ended_at", sa.DateTime(timezone=True)),
        sa.ForeignKeyConstraint(["project_id"], ["projects.id"], name="fk_compositions_project_id"),
        sa.PrimaryKeyConstraint("id", name="pk_compositions"),
    )
    op.create_index("ix_compositions_name", "compositions", ["name"])
    op.create_index("ix_compositions_project_id", "compositions", ["project_id"])
    op.create_index("ix_compositions_state", "compositions", ["state"])
    op.create_index(
        "uq_compositions_live_name",
        "compositions",
        ["project_id", "name"],
        unique=True,
        sqlite_where=sa.text("ended_at IS NULL"),
        postgresql_where=sa.text("ended_at IS NULL"),
    )

    op.create_table(
        "driver_states",
        sa.Column("fabric_id", ID, nullable=False),
        sa.Column("state", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(
            ["fabric_id"], ["fabrics.id"], name="fk_driver_states_fabric_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("fabric_id", name="pk_driver_states"),
    )
    op.create_table(
        "events",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("time", sa.DateTime(timezone=True), nullable=False),
        sa.Column("actor", sa.Text(), nullable=False),
        sa.Column("actor_id", ID),
        sa.Column("action", sa.Text(), nullable=False),
        sa.Column("subject", sa.Text(), nullable=False),
        sa.Column("subject_id", ID, nullable=False),
        sa.Column("project_id", ID),
        sa.Column("message", sa.Text(), nullable=False),
        sa.Column("data", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(["project_id"], ["projects.id"], name="fk_events_project_id"),
        sa.PrimaryKeyConstraint("id", name="pk_events"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_events_project_id_id", "events", ["project_id", "id"])
    op.create_index("ix_events_subject", "events", ["subject"])
    op.create_index("ix_events_subject_id", "events", ["subject_id"])

    op.create_table(
        "hosts",
        sa.Column("id", ID, nullable=False),
        sa.Column("fabric_id", ID, nullable=False),
        sa.Column("ref", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("switch", sa.Text()),
        sa.Column("max_devices", sa.Integer()),
        sa.Column("present", sa.Boolean(), nullable=False),
        sa.Column("is_foreign", sa.Boolean(), nullable=False),
        sa.Column("has_devices", sa.Boolean(), nullable=False),
        sa.Column("p2p", sa.Boolean(), nullable=False),
        sa.Column("machine", sa.Text()),
        sa.Column("hot_plug", sa.Boolean(), nullable=False),
        sa.Column("device_limit", sa.Integer()),
        sa.Column("in_service", sa.Boolean(), nullable=False),
        sa.Column("note", sa.Text()),
        sa.ForeignKeyConstraint(
            ["fabric_id"], ["fabrics.id"], name="fk_hosts_fabric_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_hosts"),
        sa.UniqueConstraint("fabric_id", "ref", name="uq_hosts_fabric_id_ref"),
    )
    op.create_index("ix_hosts_name", "hosts", ["name"])

    op.create_table(
        "leases",
        sa.Column("fabric_id", ID, nullable=False),
        sa.Column("fence", sa.BigInteger(), nullable=False),
        sa.Column("expires_at", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(
            ["fabric_id"], ["fabrics.id"], name="fk_leases_fabric_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("fabric_id", name="pk_leases"),
    )
    op.create_table(
        "switches",
        sa.Column("id", ID, nullable=False),
        sa.Column("fabric_id", ID, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("parent", sa.Text()),
        sa.Column("uplink_gbytes_per_s", sa.Double()),
        sa.ForeignKeyConstraint(
            ["fabric_id"], ["fabrics.id"], name="fk_switches_fabric_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_switches"),
        sa.UniqueConstraint("fabric_id", "name", name="uq_switches_fabric_id_name"),
    )
    op.create_table(
        "agents",
        sa.Column("host_id", ID, nullable=False),
        sa.Column("version", sa.Text(), nullable=False),
        sa.Column("data_roots", sa.JSON()),
        sa.Column("instance", sa.Text()),
        sa.Column("inventory", sa.JSON()),
        sa.Column("seen_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("expires_at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(
            ["host_id"], ["hosts.id"], name="fk_agents_host_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("host_id", name="pk_agents"),
    )
    op.create_table(
        "devices",
        sa.Column("id", ID, nullable=False),
        sa.Column("fabric_id", ID, nullable=False),
        sa.Column("ref", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("model", sa.Text(), nullable=False),
        sa.Column("serial", sa.Text()),
        sa.Column("memory_gib", sa.Double()),
        sa.Column("capacity_gib", sa.Double()),
        sa.Column("link_generation", sa.Integer()),
        sa.Column("link_lanes", sa.Integer()),
        sa.Column("switch", sa.Text()),
        sa.Column("health", sa.Text(), nullable=False),
        sa.Column("attached_host_id", ID),
        sa.Column("is_foreign", sa.Boolean(), nullable=False),
        sa.Column("in_service", sa.Boolean(), nullable=False),
        sa.Column("note", sa.Text()),
        sa.Column("labels", sa.JSON(), nullable=False),
        sa.Column("reachable_from", sa.JSON()),
        sa.Column("built_in", sa.Boolean(), nullable=False),
        sa.Column("host_identity", sa.Text()),
        sa.Column("state", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["attached_host_id"],
            ["hosts.id"],
            name="fk_devices_attached_host_id",
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["fabric_id"], ["fabrics.id"], name="fk_devices_fabric_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_devices"),
        sa.UniqueConstraint("fabric_id", "ref", name="uq_devices_fabric_id_ref"),
    )
    op.create_index("ix_devices_attached_host_id", "devices", ["attached_host_id"])
    op.create_index("ix_devices_fabric_id_state_kind", "devices", ["fabric_id", "state", "kind"])
    op.create_index("ix_devices_name", "devices", ["name"])

    op.create_table(
        "nodes",
        sa.Column("id", ID, nullable=False),
        sa.Column("composition_id", ID, nullable=False),
        sa.Column("host_id", ID),
        sa.Column("fabric_id", ID),
        sa.Column("host_name", sa.Text(), nullable=False),
        sa.Column("fabric_name", sa.Text(), nullable=False),
        sa.Column("p2p", sa.Boolean(), nullable=False),
        sa.Column("verified", sa.Boolean(), nullable=False),
        sa.Column("applied", sa.Boolean(), nullable=False),
        sa.Column("due_at", sa.DateTime(timezone=True)),
        sa.Column("attempts", sa.Integer(), nullable=False),
        sa.Column("holdup", sa.Text()),
        sa.Column("last_setback", sa.Text()),
        sa.Column("verify_only", sa.Boolean(), nullable=False),
        sa.Column("warnings", sa.JSON(), nullable=False),
        sa.Column("adopted", sa.Boolean(), nullable=False),
        sa.Column("machine", sa.Text()),
        sa.Column("baseline", sa.JSON()),
        sa.Column("task", sa.JSON()),
        sa.Column("answer", sa.JSON()),
        sa.ForeignKeyConstraint(
            ["composition_id"],
            ["compositions.id"],
            name="fk_nodes_composition_id",
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(["fabric_id"], ["fabrics.id"], name="fk_nodes_fabric_id"),
        sa.ForeignKeyConstraint(["host_id"], ["hosts.id"], name="fk_nodes_host_id"),
        sa.PrimaryKeyConstraint("id", name="pk_nodes"),
        sa.UniqueConstraint("host_id", name="uq_nodes_host_id"),
    )
    op.create_index("ix_nodes_composition_id", "nodes", ["composition_id"])
    op.create_index(
        "ix_nodes_due",
        "nodes",
        ["due_at"],
        sqlite_where=sa.text("due_at IS NOT NULL"),
        postgresql_where=sa.text("due_at IS NOT NULL"),
    )
    op.create_index("ix_nodes_fabric_id", "nodes", ["fabric_id"])

    op.create_table(
        "tokens",
        sa.Column("id", ID, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("role", sa.Text(), nullable=False),
        sa.Column("project_id", ID),
        sa.Column("host_id", ID),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("from_settings", sa.Boolean(), nullable=False),
        sa.Column("created_by", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("revoked_at", sa.DateTime(timezone=True)),
        sa.ForeignKeyConstraint(
            ["host_id"], ["hosts.id"], name="fk_tokens_host_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(["project_id"], ["projects.id"], name="fk_tokens_project_id"),
        sa.PrimaryKeyConstraint("id", name="pk_tokens"),
        sa.UniqueConstraint("digest", name="uq_tokens_digest"),
    )
    op.create_index("ix_tokens_host_id", "tokens", ["host_id"])
    op.create_index(
        "uq_tokens_live_name",
        "tokens",
        ["name"],
        unique=True,
        sqlite_where=sa.text("revoked_at IS NULL"),
        postgresql_where=sa.text("revoked_at IS NULL"),
    )

    op.create_table(
        "benchmarks",
        sa.Column("id", ID, nullable=False),
        sa.Column("composition_id", ID, nullable=False),
        sa.Column("node_id", ID, nullable=False),
        sa.Column("job", sa.JSON(), nullable=False),
        sa.Column("timeout_seconds", sa.Integer(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("reason", sa.Text()),
        sa.Column("cancelling", sa.Boolean(), nullable=False),
        sa.Column("agent_instance", sa.Text()),
        sa.Column("expires_at", sa.DateTime(timezone=True)),
        sa.Column("log_lines", sa.Integer(), nullable=False),
        sa.Column("progress", sa.JSON()),
        sa.Column("context", sa.JSON()),
        sa.Column("measurement", sa.JSON()),
        sa.Column("created_by", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("started_at", sa.DateTime(timezone=True)),
        sa.Column("ended_at", sa.DateTime(timezone=True)),
        sa.ForeignKeyConstraint(
            ["composition_id"], ["compositions.id"], name="fk_benchmarks_composition_id"
        ),
        sa.ForeignKeyConstraint(["node_id"], ["nodes.id"], name="fk_benchmarks_node_id"),
        sa.PrimaryKeyConstraint("id", name="pk_benchmarks"),
    )
    op.create_index("ix_benchmarks_composition_id", "benchmarks", ["composition_id"])
    op.create_index("ix_benchmarks_state_node_id", "benchmarks", ["state", "node_id"])
    op.create_index(
        "uq_benchmarks_one_running",
        "benchmarks",
        ["node_id"],
        unique=True,
        sqlite_where=sa.text("state = 'running'"),
        postgresql_where=sa.text("state = 'running'"),
    )

    op.create_table(
        "claims",
        sa.Column("device_id", ID, nullable=False),
        sa.Column("node_id", ID, nullable=False),
        sa.Column("wanted", sa.Boolean(), nullable=False),
        sa.Column("committed", sa.Boolean(), nullable=False),
        sa.Column("needs_erase", sa.Boolean(), nullable=False),
        sa.Column("identities", sa.JSON()),
        sa.Column("fault", sa.Text()),
        sa.ForeignKeyConstraint(["device_id"], ["devices.id"], name="fk_claims_device_id"),
        sa.ForeignKeyConstraint(["node_id"], ["nodes.id"], name="fk_claims_node_id"),
        sa.PrimaryKeyConstraint("device_id", name="pk_claims"),
    )
    op.create_index("ix_claims_node_id", "claims", ["node_id"])

    op.create_table(
        "idempotency_keys",
        sa.Column("token_id", ID, nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("fingerprint", sa.Text(), nullable=False),
        sa.Column("reply", sa.JSON()),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(
            ["token_id"], ["tokens.id"], name="fk_idempotency_keys_token_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("token_id", "key", name="pk_idempotency_keys"),
    )
    op.create_index("ix_idempotency_keys_created_at", "idempotency_keys", ["created_at"])

    op.create_table(
        "log_lines",
        sa.Column("benchmark_id", ID, nullable=False),
        sa.Column("number", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("time", sa.DateTime(timezone=True), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["benchmark_id"],
            ["benchmarks.id"],
            name="fk_log_lines_benchmark_id",
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("benchmark_id", "number", name="pk_log_lines"),
    )
