"""The storage orders that the server gives a host, and the host's reports on them.

Orders describe a state, never an event, so carrying them out twice is safe and a reboot loses
nothing. Data is destroyed only on an explicit order, never for being left out of one.
"""

from enum import StrEnum
from typing import Annotated, Protocol

from pydantic import Field

from rackweave.domain.common.values import Input, Line, View, whole

MOUNT_ROOT = "/mnt/rackweave"
"""The folder in which each volume is mounted, under its own name."""
MEMBER_UNIT = 4 * 2**20
"""A member's size is a multiple of this. A member is the part of a volume on one drive."""
MEMBER_OVERHEAD = 2 * MEMBER_UNIT
"""The most bytes that a real back end adds to each member, for its own metadata."""
DRIVE_OVERHEAD = 4 * MEMBER_UNIT
"""The most bytes that a real back end reserves on each drive for itself."""

Sentence = Annotated[str, Field(min_length=1, max_length=1000)]
Bytes = Annotated[int, whole(0, 2**62)]


class Protection(StrEnum):
    NONE = "none"
    RAID1 = "raid1"
    RAID5 = "raid5"
    RAID6 = "raid6"


class VolumeFormat(StrEnum):
    EXT4 = "ext4"
    RAW = "raw"


class Transport(StrEnum):
    TCP = "tcp"
    RDMA = "rdma"


class Portal(Input):
    """An address, port and transport on which a storage host serves volumes."""

    transport: Transport
    address: Line
    port: Annotated[int, whole(1, 65_535)]


class DriveOrder(View):
    """The desired state of one drive in the host's array."""

    id: str
    name: str
    identity: str = Field(description="What the host knows the drive by.")
    joined: bool = Field(description="The host has reported it as joined. Never set it up again.")
    was_blank: bool = Field(
        default=False, description="The drive was blank when it was claimed for the array."
    )
    overwrite: bool = Field(description="It may join although it holds unknown data.")
    leaving: bool = Field(description="No volume uses it. Let go of it, even if it has failed.")


class VolumeOrder(View):
    """The desired state of a volume that the host serves."""

    id: str
    uuid: str = Field(description="What clients know the volume by. It never changes.")
    nqn: str
    protection: Protection = Field(description="`raid1` keeps two copies, striped over all.")
    format: VolumeFormat
    size_bytes: int = Field(description="What clients see. It only ever grows.")
    member_bytes: int = Field(description="The data and parity that each member holds.")
    members: list[str | None] = Field(
        description="The drives' ids. Null is a lost drive. Rebuild onto an id that replaces it."
    )
    created: bool = Field(description="The host has reported it as made. Never make it again.")
    writable: bool = Field(description="If false, replay its journal and then refuse writes.")
    hosts: list[str] = Field(description="The NQNs that may connect. Any other is cut off.")
    fencing: list[str] = Field(description="Mounts that count as cut off once it is `served`.")
    destroy: bool = Field(description="Stop serving it, zero it, and free its space.")


class ArrayOrder(View):
    """The desired state of a storage host's array: its drives and its volumes."""

    id: str
    drives: list[DriveOrder]
    volumes: list[VolumeOrder]


class MountOrder(View):
    """A volume that the host should mount."""

    id: str
    name: str = Field(description=f"The volume's name, and its folder under {MOUNT_ROOT}.")
    project: str = Field(description="The name of the only project that may use it.")
    project_id: str
    uuid: str
    nqn: str
    host_nqn: str = Field(description="A secret that only this mount may connect with.")
    host_id: str = Field(description="Not a secret: the kernel shows it to all users of the host.")
    portals: list[Portal]
    format: VolumeFormat = Field(description="A raw volume appears as a link to its device.")
    writable: bool
    fill_from: str | None = Field(
        description="A folder under a data root of the project, to copy into it."
    )


class StorageOrders(View):
    """All the storage that a host should have. It unmounts any Rackweave volume not listed."""

    id: str = Field(description="Changes whenever anything else in here does.")
    array: ArrayOrder | None = None
    mounts: list[MountOrder] = Field(default_factory=list)
    leaving: list[str] = Field(
        default_factory=list, description="Mounts to undo. One is gone once a report omits it."
    )


class DriveStatus(Input):
    """The state of a drive on its host. A drive that has left the array is not reported."""

    id: Line
    joined: bool = False
    has_unknown_data: bool = False
    failed: bool = Field(default=False, description="It is gone, or gives errors.")
    problem: Sentence | None = Field(default=None, description="Worded to follow its name.")


class VolumeStatus(Input):
    """The state of a volume on its storage host. A destroyed volume is not reported."""

    id: Line
    size_bytes: Bytes = Field(default=0, description="The size that is ready; 0 until it is made.")
    served: bool = Field(
        default=False, description="It is served to the ordered hosts, and no other is connected."
    )
    in_sync: list[Line] = Field(
        default_factory=list, max_length=256, description="The drives whose members are in sync."
    )
    progress: Annotated[float, Field(ge=0, le=1)] | None = Field(
        default=None, description="The fraction done, while it is zeroed or rebuilt."
    )
    problem: Sentence | None = None


class Filling(Input):
    """The progress of a copy into a volume."""

    files: Bytes
    bytes: Bytes
    sha256: Annotated[str, Field(pattern="^[0-9a-f]{64}$")] | None = Field(
        default=None, description="Of the names and contents, once all is copied and synced."
    )
    problem: Sentence | None = Field(default=None, description="Why the copy has failed for good.")


class MountStatus(Input):
    """The state of a mount on its host. It is reported while connected, even if not ordered."""

    id: Line
    mounted: bool = False
    transport: Transport | None = None
    filling: Filling | None = None
    problem: Sentence | None = None


class StorageReport(Input):
    """The storage that a host has, after carrying out as much of its orders as it could."""

    orders_id: Line | None = Field(default=None, description="Null until the host has had orders.")
    portals: list[Portal] = Field(default_factory=list, max_length=16)
    drives: list[DriveStatus] = Field(default_factory=list, max_length=256)
    volumes: list[VolumeStatus] = Field(default_factory=list, max_length=256)
    mounts: list[MountStatus] = Field(default_factory=list, max_length=256)


class StorageBackend(Protocol):
    def converge(self, orders: StorageOrders) -> StorageReport:
        """Carry out the orders as far as possible. Problems are reported, and never raised.

        Long work goes on in the background, so that one volume holds up no other.
        """
