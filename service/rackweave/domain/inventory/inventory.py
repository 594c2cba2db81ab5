"""Fabrics and what is on them."""

from datetime import datetime
from enum import StrEnum
from typing import Annotated, Any, Self

from pydantic import Field, TypeAdapter, ValidationError

from rackweave.domain.checks.checks import BurnInSeconds, LastCheck, PendingCheck
from rackweave.domain.common.durations import SecondsOrZero
from rackweave.domain.common.pages import Page
from rackweave.domain.common.values import Flag, Input, Line, Name, Rate, View, whole
from rackweave.domain.errors import Refusal
from rackweave.domain.states import Contents, DeviceState, Health, HostState

NO_SWITCH = "(none)"
"""As a filter on the switch, this finds the hosts and devices whose place is not known."""

MOST_LABELS = 64
MOST_SKIPPED = 100
FAILED_A_CHECK = "failed its host's check"
"""The start of the note on a device that Rackweave itself has taken out of service."""
_LABEL: TypeAdapter[tuple[str, str]] = TypeAdapter(tuple[Name, Line])


def parse_label(text: str | None, field: str) -> dict[str, str]:
    """Parse a label such as `rack=B4` into a one-item mapping. None gives an empty one."""
    if text is None:
        return {}
    key, _, value = text.partition("=")
    try:
        return dict([_LABEL.validate_python((key.strip(), value))])
    except ValidationError:
        raise Refusal.of_field(field, "must be a label's key and value, as in rack=B4") from None


class DeviceKind(StrEnum):
    GPU = "gpu"
    NVME = "nvme"
    NIC = "nic"
    FPGA = "fpga"
    MEMORY = "memory"

    @classmethod
    def _missing_(cls, value: object) -> Self | None:
        # People write "GPU" and "NVMe".
        return next((kind for kind in cls if kind == str(value).strip().lower()), None)


class Capabilities(View):
    """What a fabric's driver can do."""

    p2p: bool = Field(default=False, description="Switches GPU peer-to-peer on for a host.")
    erase: bool = Field(default=False, description="Erases a drive securely.")
    hot_plug: bool = Field(default=True, description="Moves devices while a host runs.")
    power: bool = Field(default=False, description="Switches a host off and on.")
    power_except: list[str] = Field(
        default_factory=list, description="The hosts that it cannot switch, in spite of `power`."
    )
    simulated: bool = Field(default=False, description="The devices are not real.")
    ruled_out: list[str] = Field(
        default_factory=list,
        description="Those of the above that the driver declares, but that failed their trial.",
    )

    @property
    def declared(self) -> "Capabilities":
        """What the driver declares, whether or not it has failed a trial."""
        return self.model_copy(update=dict.fromkeys(self.ruled_out, True) | {"ruled_out": []})


ObserveSeconds = Annotated[
    int | None,
    Field(ge=0, le=86_400, strict=True, description="How often to look for drift; 0 for never."),
]

RequiredBurnIn = Annotated[
    BurnInSeconds | None,
    Field(description="New and repaired GPUs wait for a burn-in this long. Default: 0, for none."),
]
CheckInterval = Annotated[
    SecondsOrZero | None,
    Field(description="How often the server checks each free GPU. Default: 0, for never."),
]


class FabricSpec(Input):
    """A fabric to register."""

    name: Name
    driver: Line = Field(description="An installed driver, such as `mock`.")
    config: dict[str, Any] = Field(default_factory=dict, description="The driver's settings.")
    observe_seconds: ObserveSeconds = None
    burn_in_seconds: RequiredBurnIn = None
    check_interval_seconds: CheckInterval = None


class FabricUpdate(Input):
    """New settings for a fabric."""

    config: dict[str, Any] = Field(
        default_factory=dict,
        description="Each key replaces the stored one; null restores its default.",
    )
    observe_seconds: ObserveSeconds = None
    burn_in_seconds: RequiredBurnIn = None
    check_interval_seconds: CheckInterval = None
    paused: Flag | None = Field(default=None, description="True pauses it, and false resumes it.")


class SkippedResource(View):
    """Something that the fabric manager lists, and that discovery could not use or read."""

    ref: str = Field(description="The fabric manager's name or address for it.")
    reason: str


class Fabric(View):
    """One fabric manager, and all that it controls."""

    id: str
    name: str
    driver: str
    config: dict[str, Any] | None = Field(description="The driver's settings. For admins only.")
    capabilities: Capabilities
    trial_results: dict[str, str] = Field(
        default_factory=dict,
        description="For each capability that has been tried, `passed` or `failed`. One that has "
        "failed is false in `capabilities`.",
    )
    observe_seconds: int
    burn_in_seconds: int = 0
    check_interval_seconds: int = 0
    discovery_pending: bool = Field(description="A discovery was asked for and has not ended.")
    observed_at: datetime = Field(description="When the inventory was last read from the fabric.")
    error: str | None = Field(description="Why the latest attempt to read it failed, if it did.")
    skipped: list[SkippedResource] | None = Field(
        default=None,
        description=f"The first {MOST_SKIPPED} things that discovery left out. For admins only.",
    )
    skipped_count: int = Field(default=0, description="How many things discovery left out.")
    paused: bool = Field(
        default=False, description="It is observed, but nothing on it is changed or given out."
    )
    restored_from: datetime | None = Field(
        default=None, description="When the backup was made, if it has been paused since a restore."
    )
    created_at: datetime

    @property
    def settled(self) -> bool:
        return not self.discovery_pending


class Switch(View):
    """A PCIe switch. An expansion chassis is a switch with devices in it."""

    id: str
    name: str
    fabric: str
    fabric_id: str
    parent: str | None = Field(description="The switch above; null at the root.")
    uplink_gbytes_per_s: float | None = Field(description="To the parent, one way.")
    device_count: int


class Agent(View):
    """The agent on a host, as it last described itself."""

    online: bool
    version: str
    seen_at: datetime
    data_roots: list[str] = Field(description="The folders under which your jobs may read data.")
    project_data_roots: dict[str, list[str]] = Field(
        default_factory=dict,
        description="Which of those belong to which project. The rest are shared.",
    )
    checks_devices: bool = Field(description="It verifies attaches, and quiesces before detaches.")
    allows_jobs: bool = Field(default=False, description="It runs users' own jobs.")
    runs_images: bool = Field(default=False, description="It can run them in an Apptainer image.")


class NetworkKind(StrEnum):
    RDMA = "rdma"
    TCP = "tcp"


BlockingFactor = Annotated[float, Field(ge=1, le=1000, strict=True)]
Socket = Annotated[int, whole(0, 63)]


class HostRole(StrEnum):
    COMPUTE = "compute"
    STORAGE = "storage"


class HostLinks(Input):
    """How a host is connected, for placing and estimating. Null is unknown. Rates are one way."""

    network: Name | None = Field(default=None, description="A name for its cluster's network.")
    network_gbits_per_s: Rate | None = Field(default=None, description="Its link to other hosts.")
    network_kind: NetworkKind | None = Field(
        default=None, description="`rdma` for InfiniBand, Omni-Path and RoCE."
    )
    edge_switch: Name | None = Field(default=None, description="The network switch that it is on.")
    blocking_factor: BlockingFactor | None = Field(
        default=None, description="8 if the edge switch's uplinks are oversubscribed 8:1."
    )
    host_link_gbytes_per_s: Rate | None = Field(
        default=None, description="Between one CPU socket and all the GPUs under it."
    )
    local_disk_gbytes_per_s: Rate | None = Field(
        default=None, description="How fast its own disk reads."
    )


class Host(View):
    """A bare-metal server that devices can be attached to."""

    id: str
    name: str
    fabric: str
    fabric_id: str
    switch: str | None
    max_devices: int | None
    hot_plug: bool
    links: HostLinks = Field(
        default_factory=HostLinks, description="What an admin stated, or else the fabric reports."
    )
    role: HostRole = Field(
        default=HostRole.COMPUTE, description="A `storage` host serves volumes, and nothing else."
    )
    state: HostState
    present: bool = Field(default=True, description="False if the fabric no longer lists it.")
    in_service: bool
    note: str | None = Field(description="Why it is out of service.")
    agentless: bool = Field(
        default=False, description="Devices may be moved on it while it has no agent to check."
    )
    has_uncleaned_drive: bool = Field(
        default=False,
        description="A built-in drive of it may hold a project's data, so it is not given out.",
    )
    composition: str | None = Field(description="Null also when it is another project's.")
    composition_id: str | None
    trial_id: str | None = Field(default=None, description="The trial that it is set aside for.")
    managed_by: str | None = Field(default=None, description="That of its `composition`.")
    agent: Agent | None = Field(description="Null until an agent has called in.")


class Link(View):
    """A device's PCIe link, as the fabric reports it."""

    generation: int | None
    lanes: int | None


class Device(View):
    """A pooled PCIe device."""

    id: str
    name: str
    kind: DeviceKind
    model: str
    serial: str | None
    memory_gib: float | None
    capacity_gib: float | None
    link: Link
    fabric: str
    fabric_id: str
    switch: str | None = Field(description="The switch or chassis that holds it.")
    socket: int | None = Field(default=None, description="The CPU socket that it hangs from.")
    built_in: bool = Field(description="It is part of its `host`, and never moves.")
    state: DeviceState
    health: Health
    in_service: bool
    note: str | None = Field(description="Why it is out of service.")
    host: str | None = Field(description="The host that it was last seen attached to.")
    composition: str | None = Field(description="Null also when it is another project's.")
    composition_id: str | None
    labels: dict[str, str]
    contents: Contents | None = Field(
        default=None,
        description="For a drive: `blank`, `used` by a composition, or `unknown`. Rackweave erases "
        "only a used one unasked, and gives out only a blank one. Null for other devices.",
    )
    hold_reason: str | None = Field(default=None, description="Why its contents are unknown.")
    kept_for: str | None = Field(
        default=None, description="The project that it is `kept` for. Null if that is not yours."
    )
    kept_owner: str | None = Field(default=None, description="The person whose data is kept on it.")
    kept_until: datetime | None = Field(default=None, description="When it stops being `kept`.")
    trial_id: str | None = Field(default=None, description="The trial that it is set aside for.")
    last_check: LastCheck | None = None
    pending_check: PendingCheck | None = None

    @property
    def settled(self) -> bool:
        return self.state is not DeviceState.CLEANING


class ServiceUpdate(Input):
    in_service: Flag | None = Field(
        default=None, description="False keeps it out of new work; present work goes on."
    )
    note: Line | None = Field(default=None, description="Why. Cleared on return to service.")


DeviceLimit = Annotated[int, whole(0, 4096)]


class HostUpdate(ServiceUpdate):
    """Changes to a host. Omitted fields are unchanged."""

    hot_plug: Flag | None = Field(default=None, description="False if it must be off to change.")
    agentless: Flag | None = Field(
        default=None,
        description="True lets devices be attached and detached with no agent to check that this "
        "is safe. Detaching a device that is in use can crash the host.",
    )
    max_devices: DeviceLimit | None = Field(
        default=None, description="How many pooled devices its firmware can take; 0 for no limit."
    )
    role: HostRole | None = Field(
        default=None, description="`storage` keeps it for volumes, which may use its own drives."
    )
    links: HostLinks | None = Field(
        default=None, description="Each field given overrides the fabric's; null takes that back."
    )


class DeviceUpdate(ServiceUpdate):
    """Changes to a device. Omitted fields are unchanged."""

    labels: Annotated[dict[Name, Line | None], Field(max_length=MOST_LABELS)] | None = Field(
        default=None, description="Labels to set; null removes one."
    )
    socket: Socket | None = Field(
        default=None, description="Its CPU socket. It overrides the fabric's; null takes that back."
    )


class Capacity(View):
    """How many devices of one kind and model there are."""

    kind: DeviceKind
    model: str
    total: int
    free: int


class FabricPage(Page[Fabric]):
    """A page of fabrics."""


class SwitchPage(Page[Switch]):
    """A page of switches."""


class HostPage(Page[Host]):
    """A page of hosts."""


class DevicePage(Page[Device]):
    """A page of devices."""


class CapacityPage(Page[Capacity]):
    """A page of device counts."""
