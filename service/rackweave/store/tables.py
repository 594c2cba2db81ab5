"""The schema. A change here needs a migration; a test compares the two."""

from datetime import UTC, datetime
from typing import Any

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    DateTime,
    Dialect,
    Double,
    ForeignKey,
    Index,
    Integer,
    MetaData,
    String,
    Table,
    Text,
    TypeDecorator,
    UniqueConstraint,
    text,
)

metadata = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_N_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
    }
)


class Moment(TypeDecorator[datetime]):
    """A time in UTC. SQLite forgets the zone, and PostgreSQL answers in the session's."""

    impl = DateTime(timezone=True)
    cache_ok = True

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        if value is None:
            return None
        return value.astimezone(UTC) if value.tzinfo else value.replace(tzinfo=UTC)


# Ids sort by age only when compared byte by byte, whatever the database's locale.
Id = String(32).with_variant(String(32, collation="C"), "postgresql")
Json = JSON(none_as_null=True)
Serial = BigInteger().with_variant(Integer, "sqlite")


def _id() -> Column[str]:
    return Column("id", Id, primary_key=True)


def _required(name: str, kind: Any, **options: Any) -> Column[Any]:
    return Column(name, kind, nullable=False, **options)


def _part_of(name: str, table: str, **options: Any) -> Column[str]:
    """A reference to the row that this one lives and dies with."""
    return Column(name, Id, ForeignKey(f"{table}.id", ondelete="CASCADE"), **options)


def _refers(name: str, table: str, **options: Any) -> Column[str]:
    return Column(name, Id, ForeignKey(f"{table}.id"), **options)


def _index_where(name: str, condition: str, *columns: str, unique: bool = False) -> Index:
    where = text(condition)
    return Index(name, *columns, unique=unique, sqlite_where=where, postgresql_where=where)


projects = Table(
    "projects",
    metadata,
    _id(),
    _required("name", Text, unique=True),
    Column("quotas", Json),
    Column("longest_lease_seconds", Integer),
    _required("highest_priority", Integer, server_default="0"),
    _required("created_at", Moment),
)

profiles = Table(
    "profiles",
    metadata,
    _id(),
    _required("name", Text, unique=True),
    Column("description", Text),
    _required("shape", Json),
    _required("created_by", Text),
    _required("created_at", Moment),
)

fabrics = Table(
    "fabrics",
    metadata,
    _id(),
    _required("name", Text, unique=True),
    _required("driver", Text),
    _required("config", Json),
    _required("capabilities", Json),
    Column("address", Text, unique=True),  # So that one manager is not registered twice.
    _required("observe_seconds", Integer),
    Column("observe_at", Moment, index=True),  # The next look for drift.
    # Goes up with each request to look again, so that a look begun earlier cannot answer it.
    _required("revision", Integer),
    _required("discovery_pending", Boolean, index=True),
    _required("observed_at", Moment),
    Column("error", Text),
    _required("created_at", Moment),
)

leases = Table(
    "leases",
    metadata,
    _part_of("fabric_id", "fabrics", primary_key=True),
    _required("fence", BigInteger),
    _required("expires_at", Double),  # Seconds on the database's clock, which replicas share.
)

driver_states = Table(
    "driver_states",
    metadata,
    _part_of("fabric_id", "fabrics", primary_key=True),
    _required("state", Json),
)

switches = Table(
    "switches",
    metadata,
    _id(),
    _part_of("fabric_id", "fabrics", nullable=False),
    _required("name", Text),
    Column("parent", Text),
    Column("uplink_gbytes_per_s", Double),
    UniqueConstraint("fabric_id", "name"),
)

hosts = Table(
    "hosts",
    metadata,
    _id(),
    _part_of("fabric_id", "fabrics", nullable=False),
    _required("ref", Text),
    _required("name", Text, index=True),
    Column("switch", Text),
    Column("max_devices", Integer),
    _required("present", Boolean),
    _required("is_foreign", Boolean),
    _required("has_devices", Boolean),
    _required("p2p", Boolean),
    Column("machine", Text),
    _required("hot_plug", Boolean, default=True),
    Column("device_limit", Integer),  # An admin's, where `max_devices` is the fabric's.
    Column("links", Json),
    Column("stated_links", Json),  # An admin's, which override the fabric's one by one.
    _required("in_service", Boolean, default=True),
    Column("note", Text),
    UniqueConstraint("fabric_id", "ref"),
)

agents = Table(
    "agents",
    metadata,
    _part_of("host_id", "hosts", primary_key=True),
    _required("version", Text),
    Column("data_roots", Json),
    Column("instance", Text),
    Column("inventory", Json),  # What the host has. Null for an agent that does not check.
    _required("seen_at", Moment),
    _required("expires_at", Moment),
)

devices = Table(
    "devices",
    metadata,
    _id(),
    _part_of("fabric_id", "fabrics", nullable=False),
    _required("ref", Text),
    _required("name", Text, index=True),
    _required("kind", Text),
    _required("model", Text),
    Column("serial", Text),
    Column("memory_gib", Double),
    Column("capacity_gib", Double),
    Column("link_generation", Integer),
    Column("link_lanes", Integer),
    Column("socket", Integer),
    Column("stated_socket", Integer),  # An admin's, which overrides the fabric's.
    Column("switch", Text),
    _required("health", Text),
    _part_of("attached_host_id", "hosts", index=True),
    _required("is_foreign", Boolean),
    _required("in_service", Boolean, default=True),
    Column("note", Text),
    _required("labels", Json, default={}),
    Column("reachable_from", Json),  # Host ids; null for all.
    _required("built_in", Boolean, default=False),
    Column("host_identity", Text),  # Set for one that only its host's agent knows of.
    # Follows from the columns above and the claim. Kept here so that an index can find it.
    _required("state", Text),
    UniqueConstraint("fabric_id", "ref"),
    Index(None, "fabric_id", "state", "kind"),
)

tokens = Table(
    "tokens",
    metadata,
    _id(),
    _required("name", Text),
    _required("role", Text),
    _refers("project_id", "projects"),
    _part_of("host_id", "hosts", index=True),
    _required("digest", Text, unique=True),
    _required("from_settings", Boolean, default=False),
    _required("created_by", Text),
    _required("created_at", Moment),
    Column("revoked_at", Moment),
    _index_where("uq_tokens_live_name", "revoked_at IS NULL", "name", unique=True),
)

compositions = Table(
    "compositions",
    metadata,
    _id(),
    _required("name", Text, index=True),
    _refers("project_id", "projects", nullable=False, index=True),
    _required("state", Text, index=True),
    Column("reason", Text),
    _required("shape", Json),
    Column("committed_shape", Json),  # The last that was reached; what a rollback returns to.
    _required("tentative", Boolean),  # `shape` is not reached yet, and may still be rolled back.
    _required("rolled_back", Boolean),
    _required("allow_power_cycle", Boolean, default=False),
    _required("auto_repair", Boolean, default=False),
    _required("ignore_agent", Boolean, default=False),  # For the present change only.
    _required("generation", Integer),  # Goes up with each change of intent.
    _required("intended_at", Moment),
    Column("profile", Text),  # A name only: the shape was copied.
    _required("priority", Integer, server_default="0"),
    Column("wish", Json),  # For one that has had to queue: what to place,
    Column("demand", Json),  # what that would count against its project's quotas,
    Column("expected_start", Moment),  # and when the leases ahead of it will let it.
    Column("lease_seconds", Integer),
    Column("expires_at", Moment),
    Column("idle_seconds", Integer),
    Column("notices", Json),  # The warnings given that it will be released.
    Column("review_at", Moment, index=True),  # When a warning or that release may be due.
    _required("created_by", Text),
    _required("created_at", Moment),
    _required("updated_at", Moment),
    Column("ended_at", Moment),
    _index_where(
        "uq_compositions_live_name", "ended_at IS NULL", "project_id", "name", unique=True
    ),
)

nodes = Table(
    "nodes",
    metadata,
    _id(),
    _part_of("composition_id", "compositions", nullable=False, index=True),
    # Unique: a host serves one composition. Both are cleared when the composition ends.
    _refers("host_id", "hosts", unique=True),
    _refers("fabric_id", "fabrics", index=True),
    _required("host_name", Text),
    _required("fabric_name", Text),
    _required("p2p", Boolean, default=False),
    _required("verified", Boolean, default=False),
    _required("applied", Boolean, default=False),  # The driver has confirmed the present intent.
    Column("due_at", Moment),  # When the reconciler should look; null while nothing is to do.
    _required("attempts", Integer, default=0),
    Column("holdup", Text),
    Column("last_setback", Text),  # So that the history does not repeat it at each retry.
    _required("verify_only", Boolean, default=False),  # The fabric is to be left as it is.
    _required("warnings", Json, default=[]),
    _required("adopted", Boolean, default=False),
    Column("machine", Text),  # The one that was adopted.
    Column("baseline", Json),
    Column("task", Json),  # A question to the host,
    Column("answer", Json),  # and what it said.
    Column("quiet_since", Moment),  # From then on, its agent has seen nothing use its devices.
    _index_where("ix_nodes_due", "due_at IS NOT NULL", "due_at"),
)

claims = Table(
    "claims",
    metadata,
    # This key is what makes a double claim impossible.
    _refers("device_id", "devices", primary_key=True),
    _refers("node_id", "nodes", nullable=False, index=True),
    _required("wanted", Boolean, default=True),  # Part of the composition's `shape`.
    _required("committed", Boolean, default=False),  # Part of its `committed_shape`.
    _required("needs_erase", Boolean, default=False),
    Column("identities", Json),  # What the host knows it by.
    Column("fault", Text),  # Why it is of no use, although the fabric shows nothing wrong.
)

# A claim's whole life, kept after it. Times are seconds since 1970, which both databases can add.
holdings = Table(
    "holdings",
    metadata,
    Column("id", Serial, primary_key=True),
    _refers("project_id", "projects", nullable=False),
    _refers("composition_id", "compositions", nullable=False),
    _required("device_id", Id),  # No reference: history outlives its subjects.
    _required("kind", Text),
    _required("model", Text),
    _required("began", Double),
    Column("ended", Double, index=True),
    _index_where("uq_holdings_open", "ended IS NULL", "device_id", unique=True),
)

benchmarks = Table(
    "benchmarks",
    metadata,
    _id(),
    _refers("composition_id", "compositions", nullable=False, index=True),
    _refers("node_id", "nodes", nullable=False),  # The first, if it runs on several.
    _required("all_nodes", Boolean, default=False),
    _required("hosts", Json),
    _required("job", Json),
    _required("timeout_seconds", Integer),
    _required("state", Text),
    Column("reason", Text),
    _required("cancelling", Boolean, default=False),  # Its processes have been told to stop,
    Column("cause", Text),  # and with this it then counts as failed.
    _required("log_lines", Integer, default=0),
    Column("progress", Json),
    Column("context", Json),  # The composition as it was at the start.
    Column("measurement", Json),
    Column("standing", Json),  # Against the baseline that its shape had when it ended.
    _required("created_by", Text),
    _required("created_at", Moment),
    Column("started_at", Moment),
    Column("ended_at", Moment),
    Index(None, "state", "node_id"),
)

# A node's part in a running benchmark. The key is what keeps a node to one at a time.
runners = Table(
    "runners",
    metadata,
    _refers("node_id", "nodes", primary_key=True),
    _refers("benchmark_id", "benchmarks", nullable=False, index=True),
    _required("rank", Integer),
    Column("agent_instance", Text),  # Null until an agent has taken it.
    _required("expires_at", Moment),  # With no report by then, the agent counts as lost.
    _required("log_lines", Integer, default=0),
    Column("endpoint", Json),
)

log_lines = Table(
    "log_lines",
    metadata,
    _part_of("benchmark_id", "benchmarks", primary_key=True),
    Column("number", Integer, primary_key=True, autoincrement=False),
    _required("time", Moment),
    _required("text", Text),
)

baselines = Table(
    "baselines",
    metadata,
    _refers("benchmark_id", "benchmarks", primary_key=True),
    _refers("project_id", "projects", nullable=False),
    _required("shape_digest", Text),
    _required("tolerance", Double),
    _required("created_by", Text),
    _required("created_at", Moment),
    UniqueConstraint("project_id", "shape_digest"),
)

sweeps = Table(
    "sweeps",
    metadata,
    _id(),
    _required("name", Text, index=True),
    _refers("project_id", "projects", nullable=False, index=True),
    _refers("token_id", "tokens", nullable=False),  # In whose name it acts.
    Column("suite", Text),
    Column("description", Text),
    _required("size", Text),
    _required("setup", Json),
    _required("experiments", Json),
    _required("state", Text, index=True),
    Column("outcome", Text),  # The state that follows `releasing`.
    Column("reason", Text),
    Column("holdup", Text),
    Column("waiting_since", Moment),  # For an agent.
    _refers("composition_id", "compositions"),
    _required("letting_go", Boolean, default=False),  # That composition's release is our own.
    _required("created_by", Text),
    _required("created_at", Moment),
    Column("ended_at", Moment),
    _index_where("uq_sweeps_live_name", "ended_at IS NULL", "project_id", "name", unique=True),
)

sweep_points = Table(
    "sweep_points",
    metadata,
    _id(),  # In the order in which they run.
    _part_of("sweep_id", "sweeps", nullable=False, index=True),
    _required("number", Integer),
    _required("experiment", Text),
    _required("coordinates", Json),
    _required("parameters", Json),
    _required("state", Text),
    Column("reason", Text),
    _required("retried", Boolean, default=False),
    _refers("benchmark_id", "benchmarks"),
)

events = Table(
    "events",
    metadata,
    Column("id", Serial, primary_key=True),
    _required("time", Moment),
    # Names are copied, and nothing but the project is a reference: history outlives its subjects.
    _required("actor", Text),
    Column("actor_id", Id),
    _required("action", Text),
    _required("subject", Text, index=True),
    _required("subject_id", Id, index=True),
    _refers("project_id", "projects"),
    _required("message", Text),
    _required("data", Json),
    Index(None, "project_id", "id"),
    sqlite_autoincrement=True,
)

idempotency_keys = Table(
    "idempotency_keys",
    metadata,
    _part_of("token_id", "tokens", primary_key=True),
    Column("key", Text, primary_key=True),
    _required("fingerprint", Text),
    Column("reply", Json),
    _required("created_at", Moment, index=True),
)
