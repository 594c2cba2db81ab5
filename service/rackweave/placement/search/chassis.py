"""Finds the best set of chassis to supply one node's GPUs.

It is a knapsack problem, solved from the leaves of the switch tree upwards. Each switch has a table
that gives, for each amount of GPUs, the cheapest set of chassis below it that supplies so many. A
set's *hub* is the lowest switch above all its chassis.

A cost is one integer made of bit fields, so that costs can be added, and compared criterion by
criterion, in one operation. From the highest field: the number of chassis; the links that join
them; those of the links that the host's path does not use; their narrowness; the free GPUs' memory,
number and sum of squares; and last a bit for each chassis of the set.
"""

from collections import defaultdict
from collections.abc import Iterator
from functools import reduce
from typing import NamedTuple

from rackweave.placement.search.budget import Budget
from rackweave.placement.search.device_pool import DevicePool
from rackweave.placement.search.gpu_amounts import GpuAmounts
from rackweave.placement.search.tree import TOP, bits

Table = dict[int, int]
"""From an amount of GPUs to the least cost of supplying it."""

_FIELD_BITS = 64
_FIELD_MASK = (1 << _FIELD_BITS) - 1


class ChassisSet(NamedTuple):
    """A set of chassis, and what it costs beyond their number and the links that join them."""

    hub: int
    narrowness: int
    memory: int
    gpus: int
    squares: int
    mask: int
    """A bit for each chassis, by its number in the tree."""


class ChassisSearch:
    """Finds the sets of chassis that can supply a node's GPUs at the least cost.

    `count` is the fewest chassis that are enough, and `links` the fewest links that join so many.
    The constructor does the search, and may raise OutOfSteps.
    """

    def __init__(self, pool: DevicePool, amounts: GpuAmounts, budget: Budget) -> None:
        self._tree, self._amounts, self._budget = pool.tree, amounts, budget
        self._free_gpus = pool.free_gpus
        self._squares_at = len(pool.tree.parents)
        self._narrowness_at = self._squares_at + 3 * _FIELD_BITS
        self._host_links_at = self._narrowness_at + pool.tree.narrowness_bits
        self._links_at = self._host_links_at + _FIELD_BITS
        self._count_at = self._links_at + _FIELD_BITS
        self._tables: dict[int, Table] = {}
        self._below: dict[int, list[int]] = defaultdict(list)
        self._hubs: dict[int, int] = {}
        """The hub of each set that is best so far, with the cost of the cheapest set there."""
        self.count = self.links = 0
        if amounts.unavoidable or not amounts.is_enough(0):
            self._solve()

    def nearest_to(self, host: int) -> tuple[int, Iterator[ChassisSet]]:
        """The fewest links from a host's switch to a best set, and such a set for each hub."""
        if not self._hubs:
            return 0, iter([ChassisSet(host, 0, 0, 0, 0, 0)])
        costs = self._hubs | self._with_host_below(host) if self.links else self._hubs
        ways_up, at = self._tree.ways_up, self._host_links_at
        way_up = ways_up[host]
        self._budget.charge(len(costs))
        links = {
            hub: (way_up ^ ways_up[hub]).bit_count() + (cost >> at & _FIELD_MASK) - self.links
            for hub, cost in costs.items()
        }
        fewest = min(links.values())
        hubs = (hub for hub in costs if links[hub] == fewest)
        return fewest, (self._unpack(host, hub, costs[hub]) for hub in hubs)

    def _unpack(self, host: int, hub: int, cost: int) -> ChassisSet:
        fit = cost >> self._squares_at
        narrowness = cost >> self._narrowness_at & (1 << self._tree.narrowness_bits) - 1
        return ChassisSet(
            hub,
            narrowness + self._tree.path(host, hub)[1],
            fit >> 2 * _FIELD_BITS & _FIELD_MASK,
            fit >> _FIELD_BITS & _FIELD_MASK,
            fit & _FIELD_MASK,
            cost & (1 << self._squares_at) - 1,
        )

    def _solve(self) -> None:
        amounts = self._amounts
        if not amounts.unavoidable:
            self._budget.spend(len(amounts.by_chassis))
            alone = (n for n, got in amounts.by_chassis.items() if amounts.is_enough(got))
            self._hubs = {n: self._cost(n) for n in alone}
            if self._hubs:
                self.count = 1
                return
        self._chassis = self._candidates()
        switches = reduce(int.__or__, (self._tree.ways_up[n] for n in self._chassis))
        for switch in reversed(list(bits(switches))):
            self._tables[switch] = self._table(switch)
            if switch != TOP:
                self._below[self._tree.parents[switch]].append(switch)
        # A set also appears in the tables above its hub, but with more links, so it loses there.
        hubs = self._tables if amounts.unavoidable else self._below
        found = {n: cost for n in hubs if (cost := self._cheapest(self._tables[n]))}
        best = min(found.values()) >> self._links_at
        self._hubs = {hub: cost for hub, cost in found.items() if cost >> self._links_at == best}
        self.count = (best >> _FIELD_BITS) + 2 * len(amounts.unavoidable)
        self.links = best & _FIELD_MASK

    def _candidates(self) -> dict[int, int]:
        """The chassis that could be in a best set, with their costs.

        Taking the fullest first shows how many are needed at most, which rules out small ones.
        """
        amounts = self._amounts
        amount = reduce(amounts.add, (amounts.by_chassis[n] for n in amounts.unavoidable), 0)
        others = [got for n, got in amounts.by_chassis.items() if n not in amounts.unavoidable]
        needed, least = 0, amounts.full + 1
        others.sort(key=None if amounts.is_plain_count else amounts.total, reverse=True)
        for got in others:
            if amounts.is_enough(amount):
                break
            needed, least = needed + 1, amounts.full - amounts.in_host - amount
            amount = amounts.add(amount, got)
        self._cost_limit = needed + 1 << self._count_at
        return {
            n: self._cost(n)
            for n, got in amounts.by_chassis.items()
            if n in amounts.unavoidable or not amounts.is_plain_count or got >= least
        }

    def _cost(self, chassis: int) -> int:
        memory, gpus = self._free_gpus[chassis]
        fit = (memory << _FIELD_BITS | gpus) << _FIELD_BITS | gpus * gpus
        # A chassis that must be used counts as -1, which puts it into every best set.
        count = -1 if chassis in self._amounts.unavoidable else 1
        return (count << self._count_at) + (fit << self._squares_at) + (1 << chassis)

    def _table(self, switch: int, towards_host: int = TOP, its_table: Table | None = None) -> Table:
        """Merge the tables of a switch's children. `its_table` replaces that of `towards_host`."""
        here = self._chassis.get(switch)
        table = {} if here is None else {self._amounts.by_chassis[switch]: here}
        for child in self._below.get(switch, ()):
            link = 1 << self._links_at
            if child == towards_host and its_table is not None:
                # This link is on the host's path to the hub, which is counted separately.
                table = self._merged(table, its_table, link)
            else:
                link += 1 << self._host_links_at
                link += self._tree.path(child, switch)[1] << self._narrowness_at
                table = self._merged(table, self._tables[child], link)
        return table

    def _merged(self, table: Table, child: Table, link: int) -> Table:
        """Combine each set of `table` with each set of `child`, whose uplink costs `link`."""
        self._budget.spend((len(table) + 1) * len(child) + 2)
        amounts, cost_limit = self._amounts, self._cost_limit
        headroom, carries = amounts.headroom, amounts.carries
        merged, starts = dict(table), [(0, 0), *table.items()]
        for more, extra in child.items():
            extra += link
            for amount, cost in starts:
                cost += extra
                if cost < cost_limit:
                    total = amount + more
                    if (total + headroom) & carries:
                        total = amounts.add(amount, more)
                    if cost < merged.get(total, cost_limit):
                        merged[total] = cost
        if not amounts.is_plain_count or len(merged) == len(table):
            return merged
        # Drop each set that costs no less than one that supplies more.
        worthwhile, cheapest = {}, cost_limit
        for amount in sorted(merged, reverse=True):
            if merged[amount] < cheapest:
                cheapest = worthwhile[amount] = merged[amount]
        return worthwhile

    def _cheapest(self, table: Table) -> int | None:
        return min((c for got, c in table.items() if self._amounts.is_enough(got)), default=None)

    def _with_host_below(self, host: int) -> dict[int, int]:
        """Redo the costs of the hubs above a host, whose path shares links with some sets."""
        above = [n for n in bits(self._tree.ways_up[host]) if n in self._tables]
        while above and above[0] not in self._hubs:
            del above[0]
        costs: dict[int, int] = {}
        table = self._tables[above[-1]] if above else {}
        for n in reversed(range(len(above) - 1)):
            table = self._table(above[n], above[n + 1], table)
            if above[n] in self._hubs and (cost := self._cheapest(table)):
                costs[above[n]] = cost
        return costs
