"""One fabric's free hosts and devices, arranged for one request.

Devices are put into groups, and those that no line accepts are dropped. Hosts that have the same
choice of devices are marked, so that the search does its work once for all of them.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from copy import copy
from operator import attrgetter
from typing import NamedTuple

from rackweave.domain.inventory.inventory import DeviceKind
from rackweave.placement.model import DeviceCandidate, HostCandidate, Need, Pool
from rackweave.placement.search import device_groups
from rackweave.placement.search.device_groups import IN_HOST, Group
from rackweave.placement.search.tree import Tree

GPU = DeviceKind.GPU
Zone = frozenset[str] | None
"""The ids of the hosts that can reach some pooled devices, or None if every host can."""
FreeGpus = tuple[int, int]
"""The total memory and the number of the free GPUs in one place, whether or not they suit."""


class HostSlot(NamedTuple):
    """A host, and the devices that it could have."""

    host: HostCandidate
    order: int
    """Its position in the pool, which breaks ties."""
    switch: int
    own: Sequence[Group]
    """The devices that are built into it, or that it already holds."""
    zones: Sequence[Zone]
    free_gpus: FreeGpus
    view: int
    """Equal for hosts that have the same choice of devices."""

    @property
    def signature(self) -> Hashable:
        """Equal for hosts that would make equally good nodes."""
        return self.view, self.switch, self.host.max_devices


def distinct(slots: Iterable[HostSlot]) -> list[HostSlot]:
    """The first host of each signature."""
    first: dict[Hashable, HostSlot] = {}
    for slot in slots:
        first.setdefault(slot.signature, slot)
    return list(first.values())


class DevicePool:
    def __init__(self, need: Need, source: Pool) -> None:
        self.source = source
        self.tree = Tree(source.switches)
        self._set_counts(need)
        self._named = {
            line.exact.id: 1 << n
            for of_kind in self.lines.values()
            for n, line in enumerate(of_kind)
            if line.exact
        }
        self._by_labels = any(line.labels for line in need.lines)
        self._by_type: dict[Hashable, tuple[int, str, int]] = {}
        self.free_gpus: dict[int, FreeGpus] = defaultdict(lambda: (0, 0))
        """By chassis."""
        pooled, built_in = [], defaultdict(list)
        for key, alike in enumerate(self._split(source.devices)):
            if alike[0].built_in:
                for host_id in alike[0].hosts or ():
                    built_in[host_id].append(alike)
                continue
            group = self._group(alike, key)
            if group.kind is GPU:
                self.free_gpus[group.switch] = add_gpus(self.free_gpus[group.switch], group)
            if group.lines:
                pooled.append(group)
        self.zones = self._by_zone(pooled)
        self.slots = [] if need.lacks_p2p(source) else self._slots(built_in)

    def groups_for(self, slot: HostSlot) -> dict[DeviceKind, list[Group]]:
        """All the devices that this host could have, in the order of their tiers."""
        found: dict[DeviceKind, list[Group]] = {kind: [] for kind in self.lines}
        every = [*slot.own, *(group for zone in slot.zones for group in self.zones.get(zone, ()))]
        for group in sorted(every, key=attrgetter("tier")):
            found[group.kind].append(group)
        return found

    def pooled(self) -> list[Group]:
        return [group for groups in self.zones.values() for group in groups]

    def with_counts(self, need: Need) -> "DevicePool":
        """A copy for a request whose lines differ from this one's only in their counts."""
        other = copy(self)
        other._set_counts(need)
        return other

    def with_only(self, pooled: Iterable[Group], free_gpus: dict[int, FreeGpus]) -> "DevicePool":
        """A copy that has only these pooled devices."""
        other = copy(self)
        other.zones, other.free_gpus = self._by_zone(pooled), free_gpus
        return other

    def _set_counts(self, need: Need) -> None:
        self.lines = need.lines_by_kind()
        self.wants = {kind: [line.count for line in of] for kind, of in self.lines.items()}
        self.gpus_per_node = sum(self.wants.get(GPU, ()))

    def _by_zone(self, pooled: Iterable[Group]) -> dict[Zone, list[Group]]:
        zones = defaultdict(list)
        # A search that has run out of steps takes groups as they come, so put full chassis first.
        for group in sorted(pooled, key=lambda g: (-self.free_gpus[g.switch][1], g.key)):
            zones[group.devices[0].hosts].append(group)
        return dict(zones)

    def _split(self, devices: Iterable[DeviceCandidate]) -> Iterable[list[DeviceCandidate]]:
        """Split devices into lists of interchangeable ones."""
        alike: dict[Hashable, list[DeviceCandidate]] = defaultdict(list)
        # Compare every field but the id and the name; the labels only if the request has some.
        named, facts = self._named, slice(2, None if self._by_labels else -1)
        for device in devices:
            alike[device.id if device.id in named else device[facts]].append(device)
        return alike.values()

    def _group(self, alike: list[DeviceCandidate], key: int, held: bool = False) -> Group:
        first = alike[0]
        kind, built_in, labels = first.kind, first.built_in, self._by_labels and first.labels
        device_type = kind, first.model, first.memory_gib, first.capacity_gib, built_in, labels
        if device_type not in self._by_type:
            lines = enumerate(self.lines.get(kind, ()))
            mask = sum(1 << n for n, line in lines if not line.exact and line.accepts(first))
            size = round(((first.memory_gib or 0) + (first.capacity_gib or 0)) * 1024)
            self._by_type[device_type] = mask, first.model.casefold(), size
        mask, model, size = self._by_type[device_type]
        tier = device_groups.HELD_BUILT_IN if held else device_groups.BUILT_IN
        tier += not built_in
        if first.id in self._named:
            tier, mask = device_groups.NAMED, self._named[first.id]
        switch = IN_HOST if built_in else self.tree.number(first.switch)
        socket = device_groups.socket_of(first)
        return Group(tier, kind, mask, model, size, socket, switch, held, key, alike)

    def _slots(self, built_in: dict[str, list[list[DeviceCandidate]]]) -> list[HostSlot]:
        zones_of: dict[str, list[Zone]] = defaultdict(list)
        for zone in self.zones:
            for host_id in zone or ():
                zones_of[host_id].append(zone)
        everywhere: list[Zone] = [None] if None in self.zones else []
        views: dict[Hashable, int] = {}
        slots = []
        for order, host in enumerate(self.source.hosts):
            own: list[Group] = []
            free = 0, 0
            for alike in self._split(host.held) if host.held else ():
                if (group := self._group(alike, -1 - len(own), held=True)).lines:
                    own.append(group)
            for alike in built_in.get(host.id, ()):
                if (group := self._group(alike, -1 - len(own))).lines:
                    own.append(group)
                if group.kind is GPU:
                    free = add_gpus(free, group)
            zones = (*everywhere, *zones_of.get(host.id, ()))
            choice = zones, free, len(host.held), *[(g[:-1], len(g.devices)) for g in own]
            view = views.setdefault(choice, len(views))
            switch = self.tree.of_host(host.switch)
            slots.append(HostSlot(host, order, switch, own, zones, free, view))
        return slots


def add_gpus(free: FreeGpus, group: Group, count: int | None = None) -> FreeGpus:
    """Add `count` of a group's GPUs to a total, or all of them by default."""
    count = len(group.devices) if count is None else count
    return free[0] + group.size * count, free[1] + count
