"""Fabrics and what is on them. `store/records/inventory.py` says what each column means."""

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Double,
    Index,
    Integer,
    Table,
    Text,
    UniqueConstraint,
    false,
    text,
)

from rackweave.domain.checks.checks import CheckHistory, LastCheck, PendingCheck
from rackweave.domain.inventory.inventory import Capabilities, DeviceKind, HostRole, SkippedResource
from rackweave.domain.logins.login_orders import LoginReport
from rackweave.domain.states import Contents, DeviceState, Health
from rackweave.domain.usage.readings import HostReadings
from rackweave.store.tables.columns import (
    EnumText,
    Id,
    Json,
    JsonOf,
    UtcTime,
    index_where,
    key,
    metadata,
    part_of,
    required,
)

fabrics = Table(
    "fabrics",
    metadata,
    key(),
    required("name", Text, unique=True),
    required("driver", Text),
    required("config", Json),
    required("capabilities", JsonOf(Capabilities)),
    Column("trial_results", Json),
    Column("address", Text, unique=True),
    required("observe_seconds", Integer),
    required("burn_in_seconds", Integer, server_default="0"),
    required("check_interval_seconds", Integer, server_default="0"),
    Column("observe_at", UtcTime, index=True),
    required("revision", Integer),
    required("discovery_pending", Boolean, index=True),
    required("observed_at", UtcTime),
    Column("observation_digest", Text),
    Column("error", Text),
    Column("skipped", JsonOf(list[SkippedResource])),
    required("skipped_count", Integer, server_default="0"),
    required("paused", Boolean, server_default=false()),
    Column("restored_from", UtcTime),
    required("calendar_version", Integer, server_default="0", index=True),
    required("created_at", UtcTime),
)

# `expires_at` is in seconds on the database's clock, which all servers share.
fabric_leases = Table(
    "fabric_leases",
    metadata,
    part_of("fabric_id", "fabrics", primary_key=True),
    required("fence", BigInteger),
    required("expires_at", Double),
)

# What each fabric's driver has asked us to remember.
driver_states = Table(
    "driver_states",
    metadata,
    part_of("fabric_id", "fabrics", primary_key=True),
    required("state", Json),
)

# How many hosts and devices each fabric has free. The store updates it when it saves those.
free_counts = Table(
    "free_counts",
    metadata,
    part_of("fabric_id", "fabrics", primary_key=True),
    *(required(name, Integer, default=0) for name in ("hosts", *map(str, DeviceKind))),
    required("version", BigInteger, server_default="0"),  # Goes up with each update.
)

switches = Table(
    "switches",
    metadata,
    key(),
    part_of("fabric_id", "fabrics", nullable=False),
    required("name", Text),
    Column("parent", Text),
    Column("uplink_gbytes_per_s", Double),
    UniqueConstraint("fabric_id", "name"),
)

hosts = Table(
    "hosts",
    metadata,
    key(),
    part_of("fabric_id", "fabrics", nullable=False),
    required("ref", Text),
    required("name", Text, index=True),
    Column("switch", Text),
    Column("max_devices", Integer),
    required("present", Boolean),
    required("is_foreign", Boolean),
    required("has_devices", Boolean),
    required("p2p", Boolean),
    Column("machine", Text),
    required("hot_plug", Boolean),
    required("agentless", Boolean, server_default=false()),
    Column("device_limit", Integer),
    Column("links", Json),
    Column("stated_links", Json),
    required("in_service", Boolean),
    Column("note", Text),
    Column("role", EnumText(HostRole)),
    Column("stated_role", EnumText(HostRole)),
    Column("portals", Json),
    Column("leftover_mounts", Json),
    Column("storage_report", Text),
    Column("storage_found", Json),
    Column("trial_id", Id),
    UniqueConstraint("fabric_id", "ref"),
)

agents = Table(
    "agents",
    metadata,
    part_of("host_id", "hosts", primary_key=True),
    required("version", Text),
    Column("data_roots", Json),
    Column("project_data_roots", Json),
    Column("instance", Text),
    Column("inventory", Json),
    required("cleans", Boolean, server_default=false()),
    required("allows_jobs", Boolean, server_default=false()),
    required("runs_images", Boolean, server_default=false()),
    Column("p2p_problem", Text),
    Column("gpu_readings", JsonOf(HostReadings)),
    Column("logins", JsonOf(LoginReport)),
    required("seen_at", UtcTime),
    required("expires_at", UtcTime),
)

devices = Table(
    "devices",
    metadata,
    key(),
    part_of("fabric_id", "fabrics", nullable=False),
    required("ref", Text),
    required("name", Text, index=True),
    required("kind", EnumText(DeviceKind)),
    required("model", Text),
    Column("serial", Text),
    Column("memory_gib", Double),
    Column("capacity_gib", Double),
    Column("link_generation", Integer),
    Column("link_lanes", Integer),
    Column("socket", Integer),
    Column("stated_socket", Integer),
    Column("switch", Text),
    required("health", EnumText(Health)),
    part_of("attached_host_id", "hosts", index=True),
    required("is_foreign", Boolean),
    required("in_service", Boolean),
    Column("note", Text),
    required("labels", Json),
    Column("reachable_from", Json),
    required("built_in", Boolean),
    Column("host_identity", Text),
    required("stores_data", Boolean, server_default=false()),
    Column("contents", EnumText(Contents)),
    Column("hold_reason", Text),
    required("erasable", Boolean, server_default=false()),
    Column("kept_project_id", Id),
    Column("kept_owner", Text),
    Column("kept_until", UtcTime),
    Column("erase_warning_at", UtcTime),
    Column("erase_began_at", UtcTime),
    Column("erase_due_at", UtcTime),
    required("erase_failures", Integer, server_default="0"),
    required("zeroed", Boolean, server_default=false()),
    Column("last_check", JsonOf(LastCheck)),
    Column("check_history", JsonOf(CheckHistory)),
    Column("pending_check", JsonOf(PendingCheck)),
    Column("server_checked_at", UtcTime),
    Column("suspected_by", Id),
    Column("trial_id", Id),
    required("state", EnumText(DeviceState)),
    UniqueConstraint("fabric_id", "ref"),
    Index(None, "state", "kind", "id"),
    index_where("ix_devices_erase_due", "erase_due_at IS NOT NULL", "erase_due_at"),
    index_where("ix_devices_kept", "kept_until IS NOT NULL", "kept_until"),
    index_where("ix_devices_pending_check", "pending_check IS NOT NULL", "fabric_id"),
    # Finds the fabrics that have a model, in any letter case. SQLite goes without, because there
    # SQLAlchemy cannot reflect an index on an expression, and would warn at every backup.
    Index("ix_devices_model", text("lower(model)"), "fabric_id").ddl_if(dialect="postgresql"),
    # These let PostgreSQL sum up a site without reading every device. It uses one only for a query
    # that repeats the condition: see `queries/inventory/fleet.py` and `operations/attention.py`.
    index_where("ix_devices_present", "health != 'missing'", "kind"),
    index_where("ix_devices_built_in", "built_in", "attached_host_id"),
    index_where("ix_devices_attention", "(health != 'ok') = in_service OR NOT in_service", "id"),
)

# What stays of a deleted drive, so that it is held if it comes back.
deleted_drives = Table(
    "deleted_drives",
    metadata,
    part_of("fabric_id", "fabrics", primary_key=True),
    Column("ref", Text, primary_key=True),
    required("erasable", Boolean),
)
