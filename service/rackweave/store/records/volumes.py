"""Records of volumes, their attachments to compositions, and their mounts on hosts."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime

from rackweave.domain.states import AttachmentState, VolumeState
from rackweave.domain.volumes.storage_orders import (
    Filling,
    Portal,
    Protection,
    Transport,
    VolumeFormat,
    VolumeStatus,
)
from rackweave.domain.volumes.volumes import Access, Fill
from rackweave.store.records.base import Record


@dataclass(kw_only=True, eq=False)
class MountRecord(Record):
    """One host's access to a volume. It lasts until the host is known to be disconnected."""

    id: str
    attachment_id: str
    node_id: str
    host_id: str
    secret: str
    granted: bool = False
    """Whether the storage host admits this mount. Only then is the client told the secret."""
    mounted: bool = False
    was_mounted: bool = False
    transport: Transport | None = None
    problem: str | None = None

    # Read from other tables.
    attachment: "AttachmentRecord" = field(init=False, repr=False)
    host: str
    host_never_polled: bool = False
    """Whether the host has never asked for storage orders, and so cannot know the secret."""
    agent_knows_projects: bool = False


@dataclass(kw_only=True, eq=False)
class AttachmentRecord(Record):
    """A composition's use of a volume. Its mounts are saved with it."""

    id: str
    volume_id: str
    composition_id: str
    node: int | None
    """The index of the only node that mounts the volume. None means all nodes."""
    access: Access
    exclusive: bool
    named: bool
    """Whether the composition's request named the volume, and so waits for it to be mounted."""
    state: AttachmentState = AttachmentState.ATTACHING
    reason: str | None = None
    fill_from: str | None = None
    filling: Filling | None = None
    owner_id: str | None
    owner: str | None
    created_by: str
    created_at: datetime
    ended_at: datetime | None = None

    mounts: Sequence[MountRecord] = ()

    # Read from its composition and its volume.
    composition: str = ""
    composition_is_ending: bool = False
    skips_agents: bool = False
    """Whether the composition's hosts are released without waiting for their agents."""
    project: str = ""
    project_id: str = ""
    volume: str = ""
    volume_state: VolumeState = VolumeState.CREATING
    uuid: str = ""
    format: VolumeFormat = VolumeFormat.EXT4
    simulated: bool = False
    array_id: str | None = None
    portals: list[Portal] | None = None

    @property
    def fill(self) -> Fill | None:
        if self.fill_from is None:
            return None
        return Fill(source=self.fill_from, **vars(self.filling or Filling(files=0, bytes=0)))

    def remove_mount(self, mount: MountRecord) -> None:
        self.mounts = [other for other in self.mounts if other is not mount]


@dataclass(kw_only=True, eq=False)
class VolumeRecord(Record):
    """A volume. Its attachments are saved with it."""

    id: str
    name: str
    project_id: str
    array_id: str | None
    """The array that holds the volume. None once it has failed or was deleted."""
    fabric: str
    host: str
    simulated: bool
    state: VolumeState = VolumeState.CREATING
    reason: str | None = None
    uuid: str
    protection: Protection
    format: VolumeFormat
    multi_writer: bool
    size_bytes: int
    member_bytes: int
    members: Sequence[str | None]
    """The ids of the drives that it is striped over. None stands for a drive that was lost."""
    width: int | None
    """The number of members, if the request gave one."""
    overwrite: bool
    sealed: bool = False
    last_fill: Fill | None = None
    owner_id: str | None
    owner: str | None
    created_by: str
    created_at: datetime
    ended_at: datetime | None = None

    # The volume's progress on the storage host.
    ordered: bool = False
    """Whether the host is ordered to create the volume. Set once all its drives have joined."""
    created: bool = False
    """Whether the host has created the volume. From then on it may hold data."""
    destroyed: bool = False
    status: VolumeStatus | None = None
    """What the host last reported."""
    failure: str | None = None
    """Why creating the volume failed. The host is then told to undo what it has made."""

    attachments: list[AttachmentRecord] = field(default_factory=list)
    """The attachments that had not ended when the volume was loaded."""

    # Read from other tables.
    project: str = ""
    host_id: str | None = None
    host_holdup: str | None = None
    """What the storage host's node is waiting for."""
    host_never_polled: bool = False
    agent_expires_at: datetime | None = None

    @property
    def live_attachments(self) -> list[AttachmentRecord]:
        return [attachment for attachment in self.attachments if attachment.ended_at is None]

    @property
    def reported(self) -> VolumeStatus:
        """The status, or an empty one if the host has reported none."""
        return self.status or VolumeStatus(id=self.id)
