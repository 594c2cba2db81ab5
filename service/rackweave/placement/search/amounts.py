"""Places a request that asks for pooled memory by amount, such as "512 GiB".

The main search deals only in counts, so it never sees that line. It is offered the hosts that can
reach enough memory, each with room left for it. The memory is then chosen for the nodes in turn.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from itertools import accumulate

from rackweave.placement.model import DeviceCandidate, HostCandidate, Need, Pool
from rackweave.placement.search.budget import Budget
from rackweave.placement.search.node import Node, count_pooled

Units = list[DeviceCandidate]
Search = Callable[[Sequence[Pool]], Sequence[Node] | None]

_MOST_TOTALS = 256


def place(need: Need, sources: Sequence[Pool], search: Search, budget: Budget) -> list[Node] | None:
    """Give the amount to the nodes that `search` finds. If some fall short, try other hosts."""
    supplies = {source.fabric: Supply(need, source) for source in sources}
    pools = [supplies[source.fabric].with_able_hosts(budget) for source in sources]
    if sum(supply.most_nodes() for supply in supplies.values()) < need.node_count:
        return None
    while not budget.must_give_up() and (nodes := search(pools)):
        served: dict[str, Node] = {}
        taken = {device.id for node in nodes for device in node.devices()}
        # The host with the least choice goes first, so that another does not take what it needs.
        for node in sorted(nodes, key=lambda n: len(supplies[n.pool.source.fabric].of(n.host))):
            if not (units := supplies[node.pool.source.fabric].choose(node, taken, budget)):
                break
            served[node.host.id] = node._replace(units=tuple(units))
            taken.update(unit.id for unit in units)
        else:
            return [served[node.host.id] for node in nodes]
        for n, pool in enumerate(pools):
            supply = supplies[pool.fabric]
            budget.charge(len(pool.hosts) * len(supply.free))
            others = (host for host in pool.hosts if host.id != node.host.id)
            able = [h for h in others if h.id in served or supply.fewest(h, taken)]
            pools[n] = replace(pool, hosts=able)
    return None


class Supply:
    """The units of memory in one fabric that could be part of the amount."""

    def __init__(self, need: Need, source: Pool) -> None:
        assert need.amount is not None
        self._source, self._line = source, need.amount
        self._wanted = _mib(need.amount.quantity)
        self._named = {line.exact.id for line in need.lines if line.exact}
        self._hosts = {host.id: host for host in source.hosts}
        self.free = self._suitable(source.devices)

    def of(self, host: HostCandidate, taken: Collection[str] = ()) -> Units:
        """The units that the host holds, and then the free ones within its reach."""
        units = [*self._suitable(host.held), *(unit for unit in self.free if unit.reaches(host))]
        return [unit for unit in units if unit.id not in taken]

    def most_nodes(self) -> int:
        held = self._suitable(unit for host in self._source.hosts for unit in host.held)
        return _total([*self.free, *held]) // self._wanted

    def fewest(self, host: HostCandidate, taken: Collection[str] = ()) -> int:
        """The fewest units that give this host the amount, or 0 if it cannot have that much."""
        return len(_largest_first(self.of(host, taken), self._wanted))

    def with_able_hosts(self, budget: Budget) -> Pool:
        """The pool with only the hosts that can have the amount, and their limits lowered by it."""
        budget.charge(len(self._hosts) * len(self.free) // 8)
        hosts = []
        for host in self._source.hosts:
            if 0 < (count := self.fewest(host)) <= host.device_limit:
                left = None if host.max_devices is None else host.max_devices - count
                hosts.append(replace(host, max_devices=left))
        return replace(self._source, hosts=hosts)

    def choose(self, node: Node, taken: Collection[str], budget: Budget) -> Units:
        """The units for this node, or none if too few are left. It keeps those that it holds."""
        host, tree, wanted = self._hosts[node.host.id], node.pool.tree, self._wanted
        room = host.device_limit - count_pooled(node.picks)
        held = [unit for unit in self._suitable(host.held) if unit.id not in taken]
        free = [unit for unit in self.of(host, taken) if unit not in held]
        free.sort(key=lambda unit: tree.path(tree.number(unit.switch), node.slot.switch))
        missing = wanted - _total(held)
        added = least_waste(free, missing, room - len(held), budget) if missing > 0 else []
        # Keep no unit that is not needed, or a later resize of something else would give it up.
        kept = least_waste(held + added, wanted, room, budget)
        return kept or least_waste(held + free, wanted, room, budget)

    def _suitable(self, devices: Iterable[DeviceCandidate]) -> Units:
        return [d for d in devices if self._line.accepts(d) and d.id not in self._named]


def least_waste(units: Units, wanted: int, most: float, budget: Budget) -> Units:
    """At most `most` units that add up to the least total from `wanted` MiB up, or none.

    Ties go to the fewest units, and among units of one size to those that are listed first. With
    very many different sizes, only some of the partial totals are followed up.
    """
    best = _largest_first(units, wanted)
    if not best or len(best) > most:
        return []
    by_size: dict[int, Units] = defaultdict(list)
    for unit in units:
        by_size[_size(unit)].append(unit)
    least = _total(best), len(best)
    ways: dict[int, Units] = {0: []}  # The fewest units for each total that is still too small.
    for size, alike in sorted(by_size.items(), reverse=True):
        if budget.is_spent():
            break
        for total, way in list(ways.items()):
            counts = range(
                1, int(min(len(alike), most - len(way), -((total - wanted) // size))) + 1
            )
            budget.charge(1 + len(counts) // 8)
            for count in counts:
                cost = total + count * size, len(way) + count
                if cost[0] >= wanted:
                    if cost < least:
                        least, best = cost, way + alike[:count]
                elif cost[0] not in ways or cost[1] < len(ways[cost[0]]):
                    ways[cost[0]] = way + alike[:count]
        if len(ways) > _MOST_TOTALS:
            budget.cut_short = budget.cut_short or least[0] > wanted
            ways = dict(sorted(ways.items(), key=lambda way: len(way[1]))[:_MOST_TOTALS])
    return best


def _largest_first(units: Units, wanted: int) -> Units:
    units = sorted(units, key=_size, reverse=True)
    totals = enumerate(accumulate(map(_size, units)), start=1)
    return units[: next((count for count, total in totals if total >= wanted), 0)]


def _total(units: Units) -> int:
    return sum(map(_size, units))


def _size(unit: DeviceCandidate) -> int:
    return _mib(unit.size_gib)


def _mib(gib: float) -> int:
    """Sizes are added in whole MiB, so that a sum does not depend on its order."""
    return max(round(gib * 1024), 1)
