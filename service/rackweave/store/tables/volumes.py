"""Arrays, volumes, attachments and mounts. Their records say what the columns mean."""

from sqlalchemy import BigInteger, Boolean, Column, Integer, Table, Text

from rackweave.domain.states import AttachmentState, VolumeState
from rackweave.domain.volumes.storage_orders import (
    Filling,
    Protection,
    Transport,
    VolumeFormat,
    VolumeStatus,
)
from rackweave.domain.volumes.volumes import Access, DriveState, Fill
from rackweave.store.tables.columns import (
    EnumText,
    Id,
    Json,
    JsonOf,
    UtcTime,
    index_where,
    key,
    metadata,
    owner,
    refers,
    required,
)

arrays = Table(
    "arrays",
    metadata,
    key(),
    refers("composition_id", "compositions", nullable=False, unique=True),
    required("fabric_id", Id, index=True),
    required("host_id", Id, index=True),
    required("drives", JsonOf(dict[str, DriveState])),
)

volumes = Table(
    "volumes",
    metadata,
    key(),
    required("name", Text, index=True),
    refers("project_id", "projects", nullable=False, index=True),
    refers("array_id", "arrays", index=True),
    required("fabric", Text),
    required("host", Text),
    required("simulated", Boolean),
    required("state", EnumText(VolumeState)),
    Column("reason", Text),
    required("uuid", Text),
    required("protection", EnumText(Protection)),
    required("format", EnumText(VolumeFormat)),
    required("multi_writer", Boolean),
    required("size_bytes", BigInteger),
    required("member_bytes", BigInteger),
    required("members", Json),
    Column("width", Integer),
    required("overwrite", Boolean),
    required("sealed", Boolean, default=False),
    required("ordered", Boolean, default=False),
    required("created", Boolean, default=False),
    required("destroyed", Boolean, default=False),
    Column("status", JsonOf(VolumeStatus)),
    Column("failure", Text),
    Column("last_fill", JsonOf(Fill)),
    *owner(),
    required("created_by", Text),
    required("created_at", UtcTime),
    Column("ended_at", UtcTime),
    index_where("uq_volumes_live_name", "ended_at IS NULL", "project_id", "name", unique=True),
)

attachments = Table(
    "attachments",
    metadata,
    key(),
    refers("volume_id", "volumes", nullable=False, index=True),
    refers("composition_id", "compositions", nullable=False, index=True),
    Column("node", Integer),
    required("access", EnumText(Access)),
    required("exclusive", Boolean),
    required("named", Boolean),
    required("state", EnumText(AttachmentState)),
    Column("reason", Text),
    Column("fill_from", Text),
    Column("filling", JsonOf(Filling)),
    *owner(),
    required("created_by", Text),
    required("created_at", UtcTime),
    Column("ended_at", UtcTime),
    # This unique index makes a second exclusive writer impossible.
    index_where(
        "uq_attachments_writer", "exclusive AND ended_at IS NULL", "volume_id", unique=True
    ),
)

mounts = Table(
    "mounts",
    metadata,
    key(),
    refers("attachment_id", "attachments", nullable=False, index=True),
    refers("node_id", "nodes", nullable=False, index=True),
    required("host_id", Id, index=True),  # Not a foreign key: a fence can outlast the host.
    required("secret", Text),
    required("granted", Boolean, default=False),
    required("mounted", Boolean, default=False),
    required("was_mounted", Boolean, default=False),
    Column("transport", EnumText(Transport)),
    Column("problem", Text),
)
