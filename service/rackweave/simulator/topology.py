"""The hardware of a simulated fabric: a tree of switches with hosts and devices on it."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import Annotated, Self

from pydantic import ConfigDict, Field, model_validator

from rackweave import documents
from rackweave.documents.spelling import suggestion
from rackweave.domain.common.values import Input, Line, Name, Size, whole
from rackweave.domain.errors import FieldProblem
from rackweave.domain.inventory.inventory import DeviceKind, HostLinks, HostRole, Socket

MAX_DEVICES = 20_000
MAX_HOSTS = 2_000
_MAX_PREFIX_LENGTH = 63 - len(f"-edge-{MAX_HOSTS}")
_BUNDLED = Path(__file__).parent / "topologies"


class _Entry(Input):
    model_config = ConfigDict(use_attribute_docstrings=True)


class SwitchEntry(_Entry):
    """A PCIe switch, or an expansion chassis."""

    name: Name
    parent: Name | None = None
    """The switch above it. Only the first has none."""
    uplink_gbytes_per_s: Size | None = None
    """The bandwidth to its parent, in one direction."""


class HostEntry(_Entry):
    """A server that devices can be attached to, or several identical ones."""

    name: Name
    switch: Name
    """The switch that it is cabled to."""
    max_devices: Annotated[int, whole(1, 4096)] | None = None
    """How many devices it can take. Default: no limit."""
    links: HostLinks | None = None
    """Its network and its own links, for placing and estimating."""
    role: HostRole | None = None
    """`storage` reserves it for serving volumes."""
    count: Annotated[int, whole(1, MAX_HOSTS)] | None = None
    """How many identical hosts there are. They are named `name-1`, `name-2`, ..."""
    hosts_per_edge_switch: Annotated[int, whole(1, MAX_HOSTS)] | None = None
    """The hosts fill the edge switches `name-edge-1`, `name-edge-2`, ... in order."""

    @model_validator(mode="after")
    def _can_be_numbered(self) -> Self:
        if self.hosts_per_edge_switch and self.links and self.links.edge_switch:
            raise FieldProblem("cannot be combined with links.edge_switch", "hosts_per_edge_switch")
        if (self.count or self.hosts_per_edge_switch) and len(self.name) > _MAX_PREFIX_LENGTH:
            raise FieldProblem(f"at most {_MAX_PREFIX_LENGTH} characters, to be numbered", "name")
        return self

    def names(self) -> list[str]:
        return [f"{self.name}-{n + 1}" for n in range(self.count)] if self.count else [self.name]

    def each(self) -> Iterator["HostEntry"]:
        """An entry for each single host."""
        for index, name in enumerate(self.names()):
            links = self.links
            if self.hosts_per_edge_switch:
                edge = f"{self.name}-edge-{index // self.hosts_per_edge_switch + 1}"
                links = (links or HostLinks()).model_copy(update={"edge_switch": edge})
            yield HostEntry(
                name=name,
                switch=self.switch,
                max_devices=self.max_devices,
                links=links,
                role=self.role,
            )


class DeviceEntry(_Entry):
    """Identical devices in one place. They are named `gpu0`, `gpu1`, `nvme0`, ... in file order."""

    kind: DeviceKind
    model: Line
    """The name that requests use for it, such as `A100-PCIE-40GB`."""
    switch: Name | None = None
    """The switch or chassis that a pooled device is in."""
    host: Name | None = None
    """In place of `switch`, for a built-in device: its host, or a host entry with a `count`."""
    sockets: Annotated[list[Socket], Field(min_length=1, max_length=64)] | None = None
    """The CPU sockets that share a host's `count` evenly."""
    count: Annotated[int, whole(1, MAX_DEVICES)] = 1
    """How many; if they are built in, for each host."""
    memory_gib: Size | None = None
    """The memory of each GPU."""
    capacity_gib: Size | None = None
    """The capacity of each drive, or of each unit of pooled memory."""
    link_generation: Annotated[int, whole(1, 8)] = 4
    """The PCIe generation."""
    link_lanes: Annotated[int, whole(1, 32)] | None = None
    """Default: 16, or 4 for NVMe."""

    @model_validator(mode="after")
    def _is_in_one_place(self) -> Self:
        if (self.switch is None) == (self.host is None):
            raise FieldProblem("give a switch or, for a built-in device, a host", "switch")
        if self.host is not None and self.kind not in (DeviceKind.GPU, DeviceKind.NVME):
            raise FieldProblem("only GPUs and NVMe drives can be built in", "host")
        if self.sockets and self.host is None:
            raise FieldProblem("only a built-in device has a socket", "sockets")
        if self.sockets and self.count % len(self.sockets):
            raise FieldProblem(f"cannot share a count of {self.count} evenly", "sockets")
        return self

    def each(self, hosts: Iterable[str]) -> Iterator["DeviceEntry"]:
        """An entry for each single device. A built-in one has its own host and socket."""
        if self.host is None:
            yield from [self] * self.count
            return
        places = [[socket] for socket in self.sockets] if self.sockets else [[]]
        for host in hosts:
            for sockets in places:
                placed = self.model_copy(update={"host": host, "sockets": sockets or None})
                yield from [placed] * (self.count // len(places))

    @property
    def lanes(self) -> int:
        return self.link_lanes or (4 if self.kind is DeviceKind.NVME else 16)


class Topology(_Entry):
    """The hardware of a simulated fabric."""

    switches: list[SwitchEntry] = Field(min_length=1, max_length=2000)
    """A tree, whose root is the first."""
    hosts: list[HostEntry] = Field(min_length=1, max_length=MAX_HOSTS)
    """The servers."""
    devices: list[DeviceEntry] = Field(max_length=MAX_DEVICES)
    """Pooled and built in. Add new ones at the end, so that the others keep their names."""

    @model_validator(mode="after")
    def _is_one_tree(self) -> Self:
        if sum(host.count or 1 for host in self.hosts) > MAX_HOSTS:
            raise FieldProblem(f"the counts add up to more than {MAX_HOSTS:,}", "hosts")
        _check_unique("switches", ({switch.name} for switch in self.switches))
        _check_unique("hosts", ({host.name, *host.names()} for host in self.hosts))
        parents = {switch.name: switch.parent for switch in self.switches}
        for section, field in (("switches", "parent"), ("hosts", "switch"), ("devices", "switch")):
            for index, entry in enumerate(getattr(self, section)):
                name = getattr(entry, field)
                if name is not None and name not in parents:
                    message = f"unknown switch '{name}'{suggestion(name, parents)}"
                    raise FieldProblem(message, section, index, field)
        hosts = self._hosts_by_entry_name()
        for index, device in enumerate(self.devices):
            if device.host is not None and device.host not in hosts:
                message = f"unknown host '{device.host}'{suggestion(device.host, hosts)}"
                raise FieldProblem(message, "devices", index, "host")
        _check_no_cycle(parents)
        for index, switch in enumerate(self.switches):
            if (switch.parent is None) != (index == 0):
                rule = "the first switch is the root, and every other one needs a parent"
                raise FieldProblem(rule, "switches", index, "parent")
        if sum(d.count * (len(hosts[d.host]) if d.host else 1) for d in self.devices) > MAX_DEVICES:
            raise FieldProblem(f"the counts add up to more than {MAX_DEVICES:,}", "devices")
        return self

    def _hosts_by_entry_name(self) -> dict[str, list[str]]:
        """The hosts that each name refers to. An entry with a `count` refers to all its hosts."""
        kinds = {entry.name: entry.names() for entry in self.hosts}
        return kinds | {name: [name] for names in kinds.values() for name in names}

    @cached_property
    def pooled_devices(self) -> Mapping[str, DeviceEntry]:
        return {name: entry for name, entry in self.named_devices.items() if entry.host is None}

    @cached_property
    def named_hosts(self) -> Sequence[HostEntry]:
        """An entry for each single host, in file order."""
        return [host for entry in self.hosts for host in entry.each()]

    @cached_property
    def named_devices(self) -> Mapping[str, DeviceEntry]:
        """An entry for each single device: `gpu0`, `gpu1`, `nvme0`, ... in file order."""
        seen: Counter[str] = Counter()
        named = {}
        hosts = self._hosts_by_entry_name()
        for entry in self.devices:
            for device in entry.each(hosts[entry.host] if entry.host else ()):
                named[f"{entry.kind}{seen[entry.kind]}"] = device
                seen[entry.kind] += 1
        return named


def serial(fabric: str, name: str, entry: DeviceEntry) -> str:
    return (
        "SIM" + hashlib.sha256(f"{fabric}/{name}/{entry.model}".encode()).hexdigest()[:12].upper()
    )


def _check_unique(section: str, names_by_entry: Iterable[set[str]]) -> None:
    seen: set[str] = set()
    for index, names in enumerate(names_by_entry):
        if taken := names & seen:
            raise FieldProblem(f"duplicate name '{min(taken)}'", section, index, "name")
        seen |= names


def _check_no_cycle(parents: dict[str, str | None]) -> None:
    rooted: set[str] = set()
    for index, start in enumerate(parents):
        path: dict[str, None] = {}
        name: str | None = start
        while name is not None and name not in rooted:
            if name in path:
                loop = " -> ".join([*list(path)[-8:], name])
                raise FieldProblem(f"the parents form a cycle: {loop}", "switches", index, "parent")
            path[name] = None
            name = parents[name]
        rooted.update(path)


def bundled_files() -> dict[str, Path]:
    return {path.stem: path for path in sorted(_BUNDLED.glob("*.yaml"))}


@cache
def bundled() -> dict[str, Topology]:
    return {name: documents.load(path, Topology) for name, path in bundled_files().items()}
