"""Volumes that many nodes can share, and their attachments to compositions."""

from datetime import datetime
from enum import StrEnum
from typing import Annotated, Self

from pydantic import Field, model_validator

from rackweave.domain.benchmarks.workloads import HostPath
from rackweave.domain.common.pages import Page
from rackweave.domain.common.values import Flag, Input, Name, Owner, Reference, View, whole
from rackweave.domain.compositions.shapes import MOST_NODES
from rackweave.domain.errors import FieldProblem
from rackweave.domain.states import AttachmentState, VolumeState
from rackweave.domain.volumes.storage_orders import Protection, Transport, VolumeFormat

GIB = 2**30
MOST_DRIVES = 64
FEWEST_DRIVES = {Protection.NONE: 1, Protection.RAID1: 2, Protection.RAID5: 3, Protection.RAID6: 4}

VolumeSize = Annotated[
    float, Field(ge=1 / 64, le=2**24, strict=True, description="Usable size, after protection.")
]


class Access(StrEnum):
    READ_WRITE = "read_write"
    READ_ONLY = "read_only"


class VolumeSpec(Input):
    """A volume to create."""

    name: Name = Field(description="Unique among the project's volumes.")
    fabric: Reference | None = Field(default=None, description="Default: the first that has room.")
    size_gib: VolumeSize
    protection: Protection = Field(
        default=Protection.RAID5,
        description="`raid1` and `raid5` survive the loss of one drive, and `raid6` of two.",
    )
    drives: Annotated[int, whole(1, MOST_DRIVES)] | None = Field(
        default=None,
        description="How many to stripe over. Default: all of the array's that have room, "
        "and as few more from the pool as will do.",
    )
    host: Reference | None = Field(default=None, description="For admins: the storage host.")
    format: VolumeFormat = VolumeFormat.EXT4
    multi_writer: Flag = Field(
        default=False,
        description="Lets many hosts write at once. Only a cluster file system survives that.",
    )
    overwrite: Flag = Field(
        default=False, description="For admins: new drives may hold unknown data, which is lost."
    )
    project: Reference | None = Field(
        default=None, description="Default: the token's project, or `default` for an admin."
    )

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if self.drives is not None and self.drives < (fewest := FEWEST_DRIVES[self.protection]):
            raise FieldProblem(f"{self.protection} needs at least {fewest}", "drives")
        if self.multi_writer and self.format is not VolumeFormat.RAW:
            message = "a second writer corrupts ext4; this needs the format raw"
            raise FieldProblem(message, "multi_writer")
        return self


class VolumeUpdate(Input):
    """Changes to a volume. Omitted fields are unchanged."""

    size_gib: VolumeSize | None = None
    sealed: Flag | None = Field(
        default=None, description="True detaches its writer, and refuses any other from then on."
    )

    @model_validator(mode="after")
    def _changes_something(self) -> Self:
        if self.size_gib is None and self.sealed is None:
            raise FieldProblem("required, unless sealed is given", "size_gib")
        return self


class VolumeRequest(Input):
    """A volume that must be mounted before the composition is ready."""

    volume: Reference
    access: Access = Access.READ_ONLY


class AttachmentSpec(Input):
    """A request to mount a volume on a composition's nodes."""

    composition: Reference
    access: Access = Access.READ_ONLY
    node: Annotated[int, whole(0, MOST_NODES - 1)] | None = Field(
        default=None, description="Only this node, counted from 0. Default: all."
    )
    fill_from: HostPath | None = Field(
        default=None, description="A folder under the writer's data roots, to copy into it."
    )

    @model_validator(mode="after")
    def _can_be_filled(self) -> Self:
        if self.fill_from is not None and self.access is not Access.READ_WRITE:
            raise FieldProblem("needs the access read_write", "fill_from")
        return self


class Fill(View):
    """A copy of a folder into a volume. A simulated host copies nothing."""

    source: str
    files: int
    bytes: int
    sha256: str | None = Field(description="Of the names and contents. Null until all is copied.")


class Mount(View):
    """The state of an attachment on one host."""

    host: str
    mounted: bool
    transport: Transport | None


class Attachment(View):
    """A composition's access to a volume."""

    id: str
    volume: str
    volume_id: str
    composition: str
    composition_id: str
    node: int | None
    access: Access
    state: AttachmentState
    reason: str | None = Field(description="What it is waiting for, or why its fill failed.")
    path: str = Field(description="Where the volume is mounted on each host.")
    mounts: list[Mount]
    fill: Fill | None
    created_by: str
    created_at: datetime
    ended_at: datetime | None

    @property
    def settled(self) -> bool:
        return self.state.settled


class Volume(View):
    """Storage that one host serves over the network, striped over its drives."""

    id: str
    name: str
    project: str
    state: VolumeState
    reason: str | None = Field(description="What is wrong, or what it is waiting for.")
    size_gib: float
    protection: Protection
    format: VolumeFormat
    multi_writer: bool
    sealed: bool
    fabric: str
    host: str = Field(description="The storage host.")
    simulated: bool = Field(description="If true, it holds no data and is never really mounted.")
    drives: list[str | None] = Field(description="Their names. Null stands for a lost drive.")
    gib_per_drive: float
    uuid: str = Field(description="As in /dev/disk/by-id/nvme-uuid.UUID.")
    last_fill: Fill | None
    attachments: list[Attachment]
    owner: Owner = None
    created_by: str
    created_at: datetime
    ended_at: datetime | None

    @property
    def settled(self) -> bool:
        return self.state.settled


class ArrayDrive(View):
    """A drive that holds parts of volumes."""

    id: str
    name: str
    capacity_gib: float
    free_gib: float
    problem: str | None


class DriveState(View):
    """What the server stores about a drive in an array. Reasons are worded to follow its name."""

    overwrite: bool = False
    joined: bool = False
    identity: str | None = None
    """The drive's identity on its host when it joined. A replacement drive has a different one."""
    unusable: str | None = None
    """Why the host cannot use the drive."""
    problem: str | None = None
    """A problem that the host reports, which may be temporary."""
    lost: str | None = None
    """Why a member on the drive was abandoned. The drive still holds it, so it gets no new one."""
    leaving: bool = False
    """Whether the host has been told to remove the drive from the array."""
    let_go: bool = False


class Array(View):
    """A storage host and its drives. It exists for as long as it has volumes."""

    id: str
    fabric: str
    host: str
    drives: list[ArrayDrive]
    largest_gib: dict[str, float] = Field(
        description="By protection: the largest further volume that these drives could hold."
    )


class VolumePage(Page[Volume]):
    """A page of volumes."""


class AttachmentPage(Page[Attachment]):
    """A page of attachments."""


class ArrayPage(Page[Array]):
    """A page of arrays."""
