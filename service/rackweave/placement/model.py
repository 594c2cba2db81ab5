"""The planner's inputs: what is free (`Pool`) and what is asked for (`Need`)."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from rackweave.domain.compositions.shapes import Affinity
from rackweave.domain.inventory.inventory import DeviceKind

Labels = frozenset[tuple[str, str]]
_KINDS = tuple(DeviceKind)


class DeviceCandidate(NamedTuple):
    """A device that could be given out. A tuple, because every request builds many of them."""

    id: str
    name: str
    kind: DeviceKind
    model: str
    switch: str | None = None
    memory_gib: float | None = None
    capacity_gib: float | None = None
    hosts: frozenset[str] | None = None
    """The ids of the hosts that can reach it, or None if all can. A built-in device has one."""
    built_in: bool = False
    socket: int | None = None
    labels: Labels = frozenset()

    @property
    def size_gib(self) -> float:
        """The size of a unit of memory. Some fabrics report it as memory, and not as capacity."""
        return self.capacity_gib or self.memory_gib or 0

    def reaches(self, host: "HostCandidate") -> bool:
        return self.hosts is None or host.id in self.hosts


@dataclass(frozen=True, slots=True)
class HostCandidate:
    """A host, with the usable devices that it already holds for this composition."""

    id: str
    name: str
    max_devices: int | None = None
    held: tuple[DeviceCandidate, ...] = ()
    network: str | None = None
    edge_switch: str | None = None
    blocking_factor: float | None = None
    switch: str | None = None

    @property
    def device_limit(self) -> float:
        return math.inf if self.max_devices is None else self.max_devices


@dataclass(frozen=True, slots=True)
class Switch:
    name: str
    parent: str | None = None
    uplink_gbytes_per_s: float | None = None


@dataclass(frozen=True)
class Pool:
    """What is free in one fabric. Ties go to the host or device that is listed first."""

    hosts: Sequence[HostCandidate]
    devices: Sequence[DeviceCandidate]
    switches: Sequence[Switch] = ()
    fabric: str = ""
    """The fabric's name."""
    p2p: bool = True
    absent_hosts: Sequence[str] = ()
    """Why each of the fabric's other hosts is unavailable. A refusal quotes these."""


@dataclass(frozen=True)
class DeviceLine:
    """One line of a request, such as "two GPUs of model X": a count, and what each must be."""

    kind: DeviceKind
    count: int
    model: str | None = None
    min_memory_gib: float | None = None
    min_capacity_gib: float | None = None
    exact: DeviceCandidate | None = None
    labels: Labels = frozenset()
    built_in: bool | None = None
    total_gib: float | None = None
    """If set, the line asks for this much memory, and `count` is 1: the fewest units it can get."""

    @property
    def quantity(self) -> float:
        """How many devices or, for an amount of memory, how many GiB."""
        return self.total_gib or self.count

    def quantity_of(self, device: DeviceCandidate) -> float:
        """What a device that the line accepts adds to its quantity."""
        return device.size_gib if self.total_gib else 1

    def with_quantity(self, quantity: int) -> "DeviceLine":
        return (
            replace(self, total_gib=quantity) if self.total_gib else replace(self, count=quantity)
        )

    @property
    def any_model(self) -> bool:
        return self.model is None and self.exact is None

    def accepts(self, device: DeviceCandidate) -> bool:
        if self.exact is not None:
            return device.id == self.exact.id
        return (
            device.kind == self.kind
            and (self.model is None or device.model.casefold() == self.model.casefold())
            and (device.memory_gib or 0) >= (self.min_memory_gib or 0)
            and (device.capacity_gib or 0) >= (self.min_capacity_gib or 0)
            and self.built_in in (None, device.built_in)
            and self.labels <= device.labels
            and self.quantity_of(device) > 0
        )

    def __str__(self) -> str:
        if self.exact is not None:
            return f"device {self.exact.name}"
        text = {None: "", True: "built-in ", False: "pooled "}[self.built_in] + self.kind
        if self.total_gib:
            text = f"GiB of {text}"
        if self.model is not None:
            text += f" of model {self.model}"
        if self.min_memory_gib is not None:
            text += f" with at least {self.min_memory_gib:g} GiB of memory"
        if self.min_capacity_gib is not None:
            text += f" with at least {self.min_capacity_gib:g} GiB of capacity"
        if self.labels:
            text += " labelled " + " and ".join(f"{k}={v}" for k, v in sorted(self.labels))
        return text


def merge_lines(lines: Sequence[DeviceLine]) -> tuple[DeviceLine, ...]:
    """Combine the lines that differ only in their counts."""
    if len(lines) == 1:
        return (lines[0],)
    counts = Counter[DeviceLine]()
    for line in lines:
        counts[replace(line, count=0)] += line.count
    return tuple(replace(line, count=count) for line, count in counts.items())


@dataclass(frozen=True)
class Need:
    """A placement request: `node_count` nodes, each with the devices that `lines` ask for."""

    lines: tuple[DeviceLine, ...]
    node_count: int = 1
    mix_gpu_models: bool = False
    same_chassis: Affinity = Affinity.ANY
    same_socket: Affinity = Affinity.ANY
    p2p: bool = False
    """Whether the GPUs must have peer-to-peer transfers."""

    @property
    def amount(self) -> DeviceLine | None:
        """The line that asks for memory by amount. There is at most one."""
        return next((line for line in self.lines if line.total_gib), None)

    def per_node(self, kind: DeviceKind | None = None) -> int:
        """How many devices a node gets. With an `amount`, it gets at least so many."""
        return sum(line.count for line in self.lines if kind in (None, line.kind))

    def lines_by_kind(self) -> dict[DeviceKind, tuple[DeviceLine, ...]]:
        """The lines that ask by count."""
        counted = [line for line in self.lines if not line.total_gib]
        by_kind = {kind: [line for line in counted if line.kind is kind] for kind in _KINDS}
        return {kind: merge_lines(lines) for kind, lines in by_kind.items() if lines}

    def lacks_p2p(self, pool: Pool) -> bool:
        return self.p2p and not pool.p2p and self.per_node(DeviceKind.GPU) >= 2
