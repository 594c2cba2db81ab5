"""The hardware of a simulated fabric: a tree of switches with hosts and devices on it."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Annotated, Self

from pydantic import Field, model_validator

from rackweave import documents
from rackweave.domain.errors import FieldProblem
from rackweave.domain.inventory import DeviceKind
from rackweave.domain.values import Input, Line, Name, Size, whole

MOST_DEVICES = 20_000
_BUNDLED = Path(__file__).parent / "topologies"


class SwitchEntry(Input):
    name: Name
    parent: Name | None = None
    uplink_gbytes_per_s: Size | None = None


class HostEntry(Input):
    name: Name
    switch: Name
    max_devices: Annotated[int, whole(1, 4096)] | None = None


class DeviceEntry(Input):
    kind: DeviceKind
    model: Line
    switch: Name | None = None
    host: Name | None = None
    """In place of `switch`, for a device that is built into a host."""
    count: Annotated[int, whole(1, MOST_DEVICES)] = 1
    memory_gib: Size | None = None
    capacity_gib: Size | None = None
    link_generation: Annotated[int, whole(1, 8)] = 4
    link_lanes: Annotated[int, whole(1, 32)] | None = None

    @model_validator(mode="after")
    def _is_in_one_place(self) -> Self:
        if (self.switch is None) == (self.host is None):
            raise FieldProblem("give a switch or, for a built-in device, a host", "switch")
        if self.host is not None and self.kind is not DeviceKind.GPU:
            raise FieldProblem("only GPUs can be built in", "host")
        return self

    @property
    def lanes(self) -> int:
        return self.link_lanes or (4 if self.kind is DeviceKind.NVME else 16)


class Topology(Input):
    switches: list[SwitchEntry] = Field(min_length=1, max_length=2000)
    hosts: list[HostEntry] = Field(min_length=1, max_length=2000)
    devices: list[DeviceEntry] = Field(max_length=MOST_DEVICES)

    @model_validator(mode="after")
    def _is_one_tree(self) -> Self:
        _check_unique("switches", self.switches)
        _check_unique("hosts", self.hosts)
        parents = {switch.name: switch.parent for switch in self.switches}
        for section, field in (("switches", "parent"), ("hosts", "switch"), ("devices", "switch")):
            for index, entry in enumerate(getattr(self, section)):
                name = getattr(entry, field)
                if name is not None and name not in parents:
                    raise FieldProblem(f"unknown switch '{name}'", section, index, field)
        hosts = {None, *(host.name for host in self.hosts)}
        for index, device in enumerate(self.devices):
            if device.host not in hosts:
                raise FieldProblem(f"unknown host '{device.host}'", "devices", index, "host")
        _check_no_cycle(parents)
        for index, switch in enumerate(self.switches):
            if (switch.parent is None) != (index == 0):
                rule = "the first switch is the root, and every other one needs a parent"
                raise FieldProblem(rule, "switches", index, "parent")
        if sum(entry.count for entry in self.devices) > MOST_DEVICES:
            raise FieldProblem(f"the counts add up to more than {MOST_DEVICES:,}", "devices")
        return self

    def named_devices(self) -> dict[str, DeviceEntry]:
        """`gpu0`, `gpu1`, `nvme0`, ... in file order."""
        seen: Counter[str] = Counter()
        named = {}
        for entry in self.devices:
            for _ in range(entry.count):
                named[f"{entry.kind}{seen[entry.kind]}"] = entry
                seen[entry.kind] += 1
        return named


def serial(fabric: str, name: str, entry: DeviceEntry) -> str:
    return (
        "SIM" + hashlib.sha256(f"{fabric}/{name}/{entry.model}".encode()).hexdigest()[:12].upper()
    )


def _check_unique(section: str, entries: Sequence[SwitchEntry | HostEntry]) -> None:
    seen = set()
    for index, entry in enumerate(entries):
        if entry.name in seen:
            raise FieldProblem(f"duplicate name '{entry.name}'", section, index, "name")
        seen.add(entry.name)


def _check_no_cycle(parents: dict[str, str | None]) -> None:
    rooted: set[str] = set()
    for index, start in enumerate(parents):
        trail: dict[str, None] = {}
        name: str | None = start
        while name is not None and name not in rooted:
            if name in trail:
                loop = " -> ".join([*list(trail)[-8:], name])
                raise FieldProblem(f"the parents form a cycle: {loop}", "switches", index, "parent")
            trail[name] = None
            name = parents[name]
        rooted.update(trail)


@cache
def bundled() -> dict[str, Topology]:
    return {path.stem: documents.load(path, Topology) for path in sorted(_BUNDLED.glob("*.yaml"))}
