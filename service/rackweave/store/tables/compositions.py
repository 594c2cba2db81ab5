"""Compositions and what they hold."""

from sqlalchemy import (
    Boolean,
    Column,
    Double,
    Integer,
    Table,
    Text,
    false,
)

from rackweave.domain.compositions.shapes import PlacementRequest, Shape
from rackweave.domain.hosts.host_checks import HostAnswer, HostTask
from rackweave.domain.states import BookingKind, CompositionState, NodePhase, WaitsFor
from rackweave.store.tables.columns import (
    EnumText,
    Id,
    Json,
    JsonOf,
    Serial,
    UtcTime,
    index_where,
    key,
    metadata,
    owner,
    part_of,
    refers,
    required,
)

profiles = Table(
    "profiles",
    metadata,
    key(),
    required("name", Text, unique=True),
    Column("description", Text),
    required("shape", JsonOf(Shape)),
    required("created_by", Text),
    required("created_at", UtcTime),
)

# `store/records/compositions.py` says what each column means.
compositions = Table(
    "compositions",
    metadata,
    key(),
    required("name", Text, index=True),
    refers("project_id", "projects", nullable=False, index=True),
    required("state", EnumText(CompositionState), index=True),
    Column("reason", Text),
    required("shape", JsonOf(Shape)),
    Column("committed_shape", JsonOf(Shape)),
    required("tentative", Boolean),
    required("rolled_back", Boolean),
    required("lost_only_p2p", Boolean, server_default=false()),
    required("allow_power_cycle", Boolean),
    required("auto_repair", Boolean),
    required("ignore_agent", Boolean),
    required("generation", Integer),
    required("progressed_at", UtcTime),
    required("serves_volumes", Boolean, server_default=false()),
    Column("profile", Text),
    Column("managed_by", Text),
    required("priority", Integer, server_default="0"),
    Column("placement_request", JsonOf(PlacementRequest)),
    Column("demand", Json),
    Column("waits_for", EnumText(WaitsFor)),
    Column("expected_start", UtcTime),
    Column("could_start_at", UtcTime),
    Column("starts_at", UtcTime),
    Column("lease_seconds", Integer),
    Column("expires_at", UtcTime),
    Column("idle_seconds", Integer),
    Column("notices", Json),
    Column("reminded_of", UtcTime),
    Column("review_at", UtcTime, index=True),
    Column("shared_with", Json),
    required("scratch", Boolean, server_default=false()),
    *owner(),
    required("created_by", Text),
    required("created_at", UtcTime),
    required("updated_at", UtcTime),
    Column("ended_at", UtcTime),
    index_where("uq_compositions_live_name", "ended_at IS NULL", "name", "project_id", unique=True),
)

# What is set aside for the queue and for reservations. See `store/records/scheduling.py`.
bookings = Table(
    "bookings",
    metadata,
    key(),
    part_of("fabric_id", "fabrics", nullable=False, index=True),
    part_of("composition_id", "compositions", index=True),
    required("kind", EnumText(BookingKind)),
    required("priority", Integer),
    required("resource_ids", Json),
    required("drive_ids", Json),
    required("starts_at", Double),
    Column("ends_at", Double),
    required("drive_grace_seconds", Double),
)

nodes = Table(
    "nodes",
    metadata,
    key(),
    part_of("composition_id", "compositions", nullable=False, index=True),
    refers("host_id", "hosts", unique=True),  # Unique, so that a host serves one composition.
    refers("fabric_id", "fabrics", index=True),
    required("host_name", Text),
    required("fabric_name", Text),
    required("phase", EnumText(NodePhase), server_default=NodePhase.SETTLED.value),
    required("p2p", Boolean),
    required("verified", Boolean),
    required("p2p_checked", Boolean, server_default=false()),
    Column("due_at", UtcTime),
    required("attempts", Integer),
    Column("holdup", Text),
    Column("last_failure", Text),
    required("verify_only", Boolean),
    required("warnings", Json),
    required("adopted", Boolean),
    Column("machine", Text),
    Column("baseline", Json),
    Column("task", JsonOf(HostTask)),
    Column("answer", JsonOf(HostAnswer)),
    Column("quiet_since", UtcTime),
    Column("quiet_at", UtcTime),
    index_where("ix_nodes_due", "due_at IS NOT NULL", "due_at"),
)

# These columns are loaded and saved as part of a `DeviceRecord`.
claims = Table(
    "claims",
    metadata,
    # This primary key makes a double claim impossible.
    refers("device_id", "devices", primary_key=True),
    refers("node_id", "nodes", nullable=False, index=True),
    required("wanted", Boolean),
    required("committed", Boolean),
    required("was_blank", Boolean, server_default=false()),
    Column("identities", Json),
    Column("fault", Text),
    required("is_defective", Boolean, server_default=false()),
)

# When each claim began and ended, from which usage is counted. A row outlives its claim.
# Times are seconds since 1970, because both databases can add those up.
holdings = Table(
    "holdings",
    metadata,
    Column("id", Serial, primary_key=True),
    refers("project_id", "projects", nullable=False),
    Column("owner", Text),
    required("composition_id", Id),  # No foreign keys, since history outlives its subjects.
    required("device_id", Id),
    required("kind", Text),
    required("model", Text),
    required("began", Double),
    Column("ended", Double, index=True),
    index_where("uq_holdings_open", "ended IS NULL", "device_id", unique=True),
)
