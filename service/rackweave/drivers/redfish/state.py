"""The state of a fabric at one reading, in the same terms for zones and for resource blocks."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from rackweave.drivers.base import DriverContext
from rackweave.drivers.redfish.hardware import Hardware
from rackweave.drivers.redfish.memory import Memory
from rackweave.drivers.redfish.names import digest, last_part
from rackweave.drivers.redfish.resource import Resource


@dataclass(frozen=True, kw_only=True)
class Style:
    """The Redfish names that one style uses for a machine and its members."""

    machine: str
    member: str
    members: str


ZONES = Style(machine="Zone", member="Endpoint", members="Endpoints")
BLOCKS = Style(machine="ComputerSystem", member="ResourceBlock", members="ResourceBlocks")


@dataclass(frozen=True, kw_only=True)
class Machine:
    """What joins devices to a host: a zone, or a system."""

    resource: Resource
    members: frozenset[str]
    """The URIs that it lists or that link to it, including those that are no host or device."""
    disposable: bool
    """It is ours, and is to be deleted once it holds only its host."""


@dataclass(frozen=True, kw_only=True)
class Port:
    """What stands for a host in a machine: one of its initiator endpoints, or its block."""

    resource: Resource
    fabric: str | None = None
    """The URI of the Redfish fabric that an endpoint is on."""
    machines: tuple[Machine, ...] = ()
    """New devices are added to the first machine."""
    collection: str | None = None
    """Where to create a machine, if it has none."""


@dataclass(frozen=True, kw_only=True)
class Host:
    ref: str
    ports: tuple[Port, ...]
    foreign: bool
    system: Resource | None = None
    """The system through which its power is switched."""

    @property
    def machines(self) -> list[Machine]:
        return list({m.resource.uri: m for port in self.ports for m in port.machines}.values())

    @property
    def members(self) -> set[str]:
        return {member for machine in self.machines for member in machine.members}

    def port_for(self, device: "Device") -> Port:
        """The port that shares a machine with the device, or else the first on its fabric."""
        near = [port for port in self.ports if port.fabric == device.fabric]
        uri = device.resource.uri
        return next((p for p in near if any(uri in m.members for m in p.machines)), near[0])


@dataclass(frozen=True, kw_only=True)
class Device:
    ref: str
    resource: Resource
    """Its block or endpoint. The units of a memory pool share one endpoint."""
    hardware: Hardware
    parts: frozenset[str]
    """The URIs by which other parts of the model may name it, or a piece of it."""
    hosts: frozenset[str]
    """Every host that has the device."""
    foreign: bool
    reachable_from: frozenset[str]
    in_transit: bool = False
    fabric: str | None = None
    memory: Memory | None = None

    @property
    def joins_machines(self) -> bool:
        """False for a unit of a memory pool, which a host gets through a connection alone."""
        return self.ref == self.resource.uri


@dataclass(frozen=True)
class FabricState:
    style: Style
    hosts: Mapping[str, Host]
    devices: Mapping[str, Device]
    skipped: Mapping[str, str] = field(default_factory=dict)
    """Why each resource that is neither a host nor a device was left out."""
    compose_action: str | None = None
    """Where to post a manifest, if the service takes them."""
    offers_creation: bool = True
    """Whether the service says that a POST to the collection creates a machine."""


def machine_name(context: DriverContext, host: str) -> str:
    """The name of a machine that we create. Nothing else marks it as ours after a crash."""
    return f"rackweave-{digest(f'{context.fabric_name} {host}')}"


def is_ours(context: DriverContext, host: str, machine: Resource) -> bool:
    created = machine.text("Name") == machine_name(context, host)
    return created or context.adopted.get(host) == last_part(machine.uri)
