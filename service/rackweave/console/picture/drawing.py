"""Chooses which parts of a fabric to draw, so that the picture is small for any fabric."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

from rackweave.console.picture.highlight import Highlight
from rackweave.console.picture.slots import Slot, SlotBuilder
from rackweave.control.inventory.overview import FabricTopology
from rackweave.domain.compositions.plans import PlannedNode
from rackweave.domain.errors import Code, Refusal
from rackweave.domain.inventory.inventory import NO_SWITCH, Fabric, Host
from rackweave.domain.inventory.overview import DeviceSummary
from rackweave.domain.states import DeviceState, Health

MOST_SLOTS = 512
"""With more hosts and devices than this, chassis show counts until one is opened."""
_MOST_SWITCHES = 128
_MOST_DETAILED_HOSTS = 8
_DEEPEST, _DEEPEST_HIGHLIGHTED = 5, 16

Item = TypeVar("Item")


class Viewport(NamedTuple):
    """The subtree under the switch `top`, leaving out its children up to the one named `after`."""

    top: str | None = None
    after: str | None = None


WHOLE = Viewport()


@dataclass
class ModelGroup:
    """The devices of one model in one place."""

    kind: str
    model: str
    total: int = 0
    free: int = 0
    unhealthy: int = 0
    out_of_service: int = 0
    slots: list[Slot] = field(default_factory=list)


@dataclass
class Branch:
    """A switch and everything below it. The branch with no name holds what has no known switch."""

    name: str | None
    gbytes_per_s: float | None
    is_highlighted: bool
    wire: str
    groups: list[ModelGroup]
    hosts: list[tuple[Slot, list[ModelGroup]]] = field(default_factory=list)
    """Used for a few hosts: each host with its built-in devices."""
    host_count: int = 0
    host_slots: list[Slot] = field(default_factory=list)
    """Used in place of `hosts` for many: one slot for each host."""
    built_in: list[ModelGroup] = field(default_factory=list)
    """The built-in devices of the hosts in `host_slots`."""
    children: list["Branch"] = field(default_factory=list)
    children_left_out: int = 0

    @property
    def switch_filter(self) -> str:
        return NO_SWITCH if self.name is None else self.name


@dataclass(frozen=True)
class Picture:
    fabric: Fabric
    roots: list[Branch]
    highlight: Highlight | None
    compositions: list[tuple[str, str, int]]
    """Each composition's id, name and colour, for the legend."""
    is_whole: bool


def draw(
    topology: FabricTopology,
    nodes: Sequence[PlannedNode] = (),
    leaving: Collection[str] = (),
    viewport: Viewport = WHOLE,
) -> Picture:
    """Lay out the picture, with these nodes highlighted."""
    highlight = Highlight.on(topology, nodes, leaving) if nodes else None
    return _Drawing(topology, highlight if highlight and highlight.ids else None).picture(viewport)


class _Drawing:
    def __init__(self, topology: FabricTopology, highlight: Highlight | None) -> None:
        self._topology, self._highlight = topology, highlight
        self._names = {h.composition_id: h.composition for h in topology.hosts if h.composition_id}
        self._names |= {
            d.composition_id: d.composition for d in topology.devices if d.composition_id
        }
        self._slots = SlotBuilder(self._names, highlight)
        self._widths = {switch.name: switch.uplink_gbytes_per_s for switch in topology.switches}
        self._below: dict[str | None, list[str]] = defaultdict(list)
        self._hosts: dict[str | None, list[Host]] = defaultdict(list)
        self._pooled: dict[str | None, list[DeviceSummary]] = defaultdict(list)
        self._inside: dict[str, list[DeviceSummary]] = defaultdict(list)
        for switch in topology.switches:
            self._below[switch.parent if switch.parent in self._widths else None].append(
                switch.name
            )
        for host in topology.hosts:
            self._hosts[host.switch].append(host)
        for part in topology.devices:
            (
                self._inside[part.built_into] if part.built_into else self._pooled[part.switch]
            ).append(part)
        self._drawn: set[str | None] = set()
        self._slots_left = MOST_SLOTS
        self._is_whole = True
        self._shows_all = True
        self._wanted: set[str | None] | None = None
        """The only switches to draw, in a large fabric with something highlighted."""

    def picture(self, viewport: Viewport) -> Picture:
        tops, top = list(self._tops()), viewport.top
        if top is not None:
            if top not in self._widths and top not in tops:
                raise Refusal.of_field("switch", f"there is no switch '{top}'", Code.NOT_FOUND)
            tops, below = [top], self._children(top)
            if viewport.after in below:
                self._below[top] = below[below.index(viewport.after) + 1 :]
        scope = {name for first in tops for name in self._under(first)}
        self._shows_all = sum(map(self._size, scope)) <= MOST_SLOTS
        if self._highlight and (not self._shows_all or len(scope) > _MOST_SWITCHES):
            lit = self._highlight.ids | self._highlight.leaving
            ends = {name for name, parts in self._pooled.items() if any(p.id in lit for p in parts)}
            ends |= self._highlight.switches
            self._wanted = {name for name in scope if not ends.isdisjoint(self._under(name))}
        roots = [self._branch(name, 0) for name in tops if self._may_draw(name)]
        colours = self._slots.colours
        legend = sorted((name or "", key) for key, name in self._names.items())
        compositions = [(key, name, colours[key]) for name, key in legend]
        return Picture(self._topology.fabric, roots, self._highlight, compositions, self._is_whole)

    def _tops(self) -> Iterator[str | None]:
        """The root switches. A real fabric may refer to unlisted switches, or have a cycle."""
        seen: set[str | None] = set()
        for name in (*self._below[None], *self._widths, *self._hosts, *self._pooled):
            if name not in seen:
                seen.update(self._under(name))
                yield name

    def _under(self, top: str | None) -> set[str | None]:
        found, waiting = {top}, [top]
        while waiting:
            fresh = [name for name in self._children(waiting.pop()) if name not in found]
            found.update(fresh)
            waiting += fresh
        return found

    def _children(self, name: str | None) -> list[str]:
        return [] if name is None else self._below.get(name, [])

    def _size(self, name: str | None) -> int:
        hosts = sum(1 + len(self._inside.get(host.id, ())) for host in self._hosts.get(name, ()))
        return hosts + len(self._pooled.get(name, ()))

    def _may_draw(self, name: str | None) -> bool:
        is_wanted = self._wanted is None or name in self._wanted
        may = is_wanted and name not in self._drawn and len(self._drawn) < _MOST_SWITCHES
        self._is_whole &= may or name in self._drawn
        return may

    def _branch(self, name: str | None, depth: int) -> Branch:
        self._drawn.add(name)
        highlight = self._highlight
        is_open = self._shows_all or depth == 0 or self._wanted is not None
        wire = ""
        if highlight and name in highlight.links:
            wire = "lit narrowest" if any(n.switch == name for n in highlight.narrowest) else "lit"
        branch = Branch(
            name,
            self._widths.get(name or ""),
            bool(highlight and name in highlight.switches),
            wire,
            self._groups(self._pooled.get(name, []), is_open),
        )
        self._add_hosts(branch, self._hosts.get(name, []))
        for child in self._children(name):
            if depth < (_DEEPEST_HIGHLIGHTED if highlight else _DEEPEST) and self._may_draw(child):
                branch.children.append(self._branch(child, depth + 1))
            elif child not in self._drawn:
                branch.children_left_out += 1
                self._is_whole = False
        return branch

    def _add_hosts(self, branch: Branch, hosts: list[Host]) -> None:
        if self._highlight and self._wanted is not None:
            lit = [host for host in hosts if host.id in self._highlight.ids]
            self._is_whole &= lit == hosts
            hosts = lit
        branch.host_count = len(hosts)
        if len(hosts) <= _MOST_DETAILED_HOSTS and len(hosts) <= self._slots_left:
            is_open = self._shows_all or self._wanted is not None
            for host in self._within_slot_limit(hosts):
                inside = self._inside.get(host.id, [])
                slot = self._slots.host(host, inside)
                branch.hosts.append((slot, self._groups(inside, is_open)))
        else:
            shown = self._within_slot_limit(hosts)
            branch.host_slots = [self._slots.host(h, self._inside.get(h.id, ())) for h in shown]
            inside = [part for host in hosts for part in self._inside.get(host.id, ())]
            branch.built_in = self._groups(inside, is_open=False)

    def _groups(self, parts: list[DeviceSummary], is_open: bool) -> list[ModelGroup]:
        groups: dict[tuple[str, str], ModelGroup] = {}
        for part in parts:
            if (group := groups.get((part.kind, part.model))) is None:
                group = groups[part.kind, part.model] = ModelGroup(part.kind, part.model)
            group.total += 1
            group.free += part.state == DeviceState.FREE
            group.unhealthy += part.health != Health.OK
            group.out_of_service += not part.in_service
        if self._highlight and self._wanted is not None and len(parts) > MOST_SLOTS // 8:
            lit = self._highlight.ids | self._highlight.leaving
            parts = [part for part in parts if part.id in lit]
        shown = self._within_slot_limit(parts) if is_open else []
        for part in shown:
            groups[part.kind, part.model].slots.append(self._slots.device(part))
        self._is_whole &= all(len(group.slots) == group.total for group in groups.values())
        return list(groups.values())

    def _within_slot_limit(self, items: list[Item]) -> list[Item]:
        shown = items[: self._slots_left]
        self._slots_left -= len(shown)
        self._is_whole &= len(shown) == len(items)
        return shown
