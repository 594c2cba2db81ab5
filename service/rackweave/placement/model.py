"""What the planner takes and gives."""

from collections.abc import Sequence
from dataclasses import dataclass

from rackweave.domain.inventory import DeviceKind


@dataclass(frozen=True)
class Candidate:
    """A device that could be given out."""

    id: str
    name: str
    kind: DeviceKind
    model: str
    switch: str | None = None
    memory_gib: float | None = None
    capacity_gib: float | None = None
    hosts: frozenset[str] | None = None
    """The ids of the only hosts that can have it; None for all."""
    built_in: bool = False

    def reaches(self, host: "Site") -> bool:
        return self.hosts is None or host.id in self.hosts


@dataclass(frozen=True)
class Site:
    """A host, with the usable devices that it already holds for this composition."""

    id: str
    name: str
    max_devices: int | None = None
    held: tuple[Candidate, ...] = ()
    network: str | None = None
    edge_switch: str | None = None
    blocking_factor: float | None = None
    switch: str | None = None


@dataclass(frozen=True)
class Switch:
    name: str
    parent: str | None = None
    uplink_gbytes_per_s: float | None = None


@dataclass(frozen=True)
class Pool:
    """What is free in one fabric. Where nothing else decides, the first listed wins."""

    hosts: Sequence[Site]
    devices: Sequence[Candidate]
    switches: Sequence[Switch] = ()
    fabric: str = ""
    """Its name."""


@dataclass(frozen=True)
class Line:
    """So many devices that pass one test."""

    kind: DeviceKind
    count: int
    model: str | None = None
    min_memory_gib: float | None = None
    min_capacity_gib: float | None = None
    exact: Candidate | None = None

    def accepts(self, device: Candidate) -> bool:
        if self.exact is not None:
            return device.id == self.exact.id
        return (
            device.kind == self.kind
            and (self.model is None or device.model.casefold() == self.model.casefold())
            and (device.memory_gib or 0) >= (self.min_memory_gib or 0)
            and (device.capacity_gib or 0) >= (self.min_capacity_gib or 0)
        )

    def __str__(self) -> str:
        if self.exact is not None:
            return f"device {self.exact.name}"
        text = str(self.kind)
        if self.model is not None:
            text += f" of model {self.model}"
        if self.min_memory_gib is not None:
            text += f" with at least {self.min_memory_gib:g} GiB of memory"
        if self.min_capacity_gib is not None:
            text += f" with at least {self.min_capacity_gib:g} GiB of capacity"
        return text


@dataclass(frozen=True)
class Need:
    """`lines` for each of `node_count` nodes."""

    lines: tuple[Line, ...]
    node_count: int = 1
    mix_gpu_models: bool = False

    def per_node(self, kind: DeviceKind | None = None) -> int:
        return sum(line.count for line in self.lines if kind in (None, line.kind))


@dataclass(frozen=True)
class NodePlacement:
    host: Site
    devices: tuple[Candidate, ...]

    @property
    def gpu_chassis(self) -> set[str | None]:
        return {device.switch for device in self.pooled if device.kind is DeviceKind.GPU}

    @property
    def pooled(self) -> list[Candidate]:
        return [device for device in self.devices if not device.built_in]


@dataclass(frozen=True)
class Placement:
    nodes: tuple[NodePlacement, ...]
    reasons: tuple[str, ...]

    @property
    def device_ids(self) -> set[str]:
        return {device.id for node in self.nodes for device in node.devices}

    @property
    def host_ids(self) -> set[str]:
        return {node.host.id for node in self.nodes}

    @property
    def spread(self) -> int:
        """How many chassis beyond the first the nodes' GPUs come from, in all."""
        return sum(max(len(node.gpu_chassis) - 1, 0) for node in self.nodes)


@dataclass(frozen=True)
class Shortfall:
    what: str
    wanted: int
    free: int
    note: str = ""
    fabric: str = ""

    def __str__(self) -> str:
        text = f"wanted {self.wanted} {self.what}, {self.free} free"
        return f"{text} ({self.note})" if self.note else text


@dataclass(frozen=True)
class NoFit:
    shortfalls: tuple[Shortfall, ...]
