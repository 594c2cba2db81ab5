"""The planner's inputs: what is free (`Pool`) and what is asked for (`Need`)."""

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
        )

    def __str__(self) -> str:
        if self.exact is not None:
            return f"device {self.exact.name}"
        text = {None: "", True: "built-in ", False: "pooled "}[self.built_in] + self.kind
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

    def per_node(self, kind: DeviceKind | None = None) -> int:
        return sum(line.count for line in self.lines if kind in (None, line.kind))

    def lines_by_kind(self) -> dict[DeviceKind, tuple[DeviceLine, ...]]:
        by_kind = {kind: [line for line in self.lines if line.kind is kind] for kind in _KINDS}
        return {kind: merge_lines(lines) for kind, lines in by_kind.items() if lines}

    def lacks_p2p(self, pool: Pool) -> bool:
        return self.p2p and not pool.p2p and self.per_node(DeviceKind.GPU) >= 2
