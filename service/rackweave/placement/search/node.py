"""Finds the best host and devices for one node. docs/concepts/placement.md defines the cost.

It lists each host's options (one for each GPU model, socket or chassis that the rule allows), and
applies the cost's criteria in order. Only the options that tie on one criterion go on to the next,
so the expensive criteria are computed for few of them.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from operator import itemgetter
from typing import NamedTuple

from rackweave.placement.model import DeviceCandidate, HostCandidate
from rackweave.placement.search import rules
from rackweave.placement.search.budget import Budget, OutOfSteps
from rackweave.placement.search.chassis import ChassisSearch, ChassisSet
from rackweave.placement.search.device_groups import IN_HOST, Group, Picks, fill
from rackweave.placement.search.device_pool import GPU, DevicePool, HostSlot
from rackweave.placement.search.gpu_amounts import GpuAmounts
from rackweave.placement.search.other_devices import OtherDevices
from rackweave.placement.search.rules import Rule


class Cost(NamedTuple):
    """The first criteria of the cost. For several nodes, their sums are minimised."""

    given_up: int = 0
    models: int = 0
    pooled_gpus: int = 0
    chassis: int = 0


def total(costs: Iterable[Cost]) -> Cost:
    return Cost(*map(sum, zip(*costs, strict=True)))


class RatedHost(NamedTuple):
    """A host that could hold a node, with that node's cost if no other node took any devices."""

    alone: Cost
    pool: DevicePool
    slot: HostSlot


class Node(NamedTuple):
    pool: DevicePool
    slot: HostSlot
    picks: Picks
    cost: Cost
    later_criteria: tuple[float, ...] = ()
    """The rest of the cost, if the node was chosen by it."""
    units: tuple[DeviceCandidate, ...] = ()
    """The memory that it gets by amount. `amounts` adds this after the search."""

    @classmethod
    def of(
        cls, pool: DevicePool, slot: HostSlot, picks: Picks, rule: Rule, *later: float
    ) -> "Node":
        gpus = [(group, count) for group, count in picks if group.kind is GPU]
        cost = Cost(
            len(slot.host.held) - _count_held(picks),
            len({group.model for group, _ in gpus}) if rule.one_model else 0,
            count_pooled(gpus),
            len({group.switch for group, _ in gpus} - {IN_HOST}),
        )
        return cls(pool, slot, picks, cost, later)

    @property
    def host(self) -> HostCandidate:
        return self.slot.host

    @property
    def is_within_host_limit(self) -> bool:
        return count_pooled(self.picks) <= self.host.device_limit

    def devices(self) -> Iterator[DeviceCandidate]:
        for group, count in self.picks:
            # An own group may have come from another host with the same view, so look up ours.
            yield from (self.slot.own[-1 - group.key] if group.key < 0 else group).devices[:count]
        yield from self.units


def count_pooled(picks: Picks) -> int:
    return sum(count for group, count in picks if group.switch != IN_HOST)


def _count_held(picks: Picks) -> int:
    return sum(count for group, count in picks if group.held)


class Option:
    """A set of GPUs that satisfy the `Rule`, and that are enough for a node."""

    def __init__(self, gpus: list[Group], gpu_picks: Picks, others: Picks, models: int) -> None:
        self.gpus, self.gpu_picks = gpus, gpu_picks
        self.picks = gpu_picks + others
        """One way to fill the node. It takes the right number from each tier, from anywhere."""
        self.rank = -_count_held(self.picks), models, count_pooled(gpu_picks)
        self.pooled = count_pooled(self.picks)
        self.chassis: ChassisSearch | None = None


class Chooser:
    """Chooses one node from a pool. Hosts with the same choice of devices share its results."""

    def __init__(self, pool: DevicePool, rule: Rule, budget: Budget) -> None:
        self.pool, self.rule, self.budget = pool, rule, budget
        self._options: dict[int, list[Option]] = {}
        self._others: dict[int, list[OtherDevices]] = {}

    def options(self, slot: HostSlot) -> list[Option]:
        if slot.view not in self._options:
            self._options[slot.view] = list(self._find_options(slot, each_chassis=False))
        limit = slot.host.device_limit
        return [option for option in self._options[slot.view] if option.pooled <= limit]

    def best(self, slots: Sequence[HostSlot]) -> Node | None:
        """The best node on one of these hosts or, if the steps run out, the first that fits."""
        try:
            self.budget.spend(1 + len(slots))
            return self._best(slots)
        except OutOfSteps:
            return self.first(slots)

    def first(self, slots: Iterable[HostSlot]) -> Node | None:
        """Any node that fits. In a resize it still keeps as many held devices as it can."""
        for slot in slots:
            if self.budget.must_give_up():
                break
            limit = slot.host.device_limit
            fit = (o for o in self._find_options(slot, each_chassis=True) if o.pooled <= limit)
            option = min(fit, key=lambda o: o.rank, default=None) if slot.own else next(fit, None)
            if option is not None:
                return Node.of(self.pool, slot, option.picks, self.rule)
        return None

    def cost(self, slot: HostSlot, exact: bool) -> Cost | None:
        """The cost of this host's best node; a lower bound if not `exact`, or if out of steps."""
        options = self.options(slot)
        if not options:
            return None
        kept, models, pooled_gpus = rank = min(option.rank for option in options)
        chassis = min(pooled_gpus, 1)
        if exact:
            with suppress(OutOfSteps):
                chassis = min(self._chassis(o).count for o in options if o.rank == rank)
        return Cost(len(slot.host.held) + kept, models, pooled_gpus, chassis)

    def _find_options(self, slot: HostSlot, each_chassis: bool) -> Iterator[Option]:
        pool, rule = self.pool, self.rule
        groups = pool.groups_for(slot)
        self.budget.charge(20 + sum(map(len, groups.values())))
        gpus = groups.pop(GPU, None)
        others: Picks = []
        for kind, of_kind in groups.items():
            if (picks := fill(pool.wants[kind], of_kind)) is None:
                return
            others += picks
        self._others[slot.view] = [
            OtherDevices(pool.tree, pool.wants[kind], groups[kind], self.budget) for kind in groups
        ]
        if gpus is None:
            yield Option([], [], others, 0)
            return
        wants = pool.wants[GPU]
        for models, of_model in rules.by_model(rule, pool.lines[GPU], gpus):
            for together in rules.by_place(rule, wants, of_model, each_chassis):
                self.budget.charge(len(together) + 20 * len(wants) * (len(wants) - 1))
                if picks := fill(wants, together):
                    yield Option(together, picks, others, models)

    def _chassis(self, option: Option) -> ChassisSearch:
        if option.chassis is None:
            self.budget.spend(40 + 3 * len(option.gpus))
            wants = self.pool.wants.get(GPU, ())
            amounts = GpuAmounts(wants, option.gpus, option.gpu_picks, self.budget)
            option.chassis = ChassisSearch(self.pool, amounts, self.budget)
        return option.chassis

    def _best(self, slots: Sequence[HostSlot]) -> Node | None:
        ranked = [
            ((len(slot.host.held) + option.rank[0], option.rank[1:]), slot, option)
            for slot in slots
            for option in self.options(slot)
        ]
        if not ranked:
            return None
        best_rank = min(rank for rank, _, _ in ranked)
        searched = [(slot, o, self._chassis(o)) for rank, slot, o in ranked if rank == best_rank]
        fewest = min((chassis.count, chassis.links) for _, _, chassis in searched)
        measured = [
            (slot, option, *chassis.nearest_to(slot.switch))
            for slot, option, chassis in searched
            if (chassis.count, chassis.links) == fewest
        ]
        nearest = min(links for _, _, links, _ in measured)
        finalists = (
            (self._last_criteria(slot, option, chosen), slot, option, chosen)
            for slot, option, links, sets in measured
            if links == nearest
            for chosen in sets
        )
        last, slot, option, chosen = min(finalists, key=itemgetter(0))
        picks = self._pick_gpus(option, chosen)
        for others in self._others[slot.view]:
            picks += others.choose(chosen.hub, slot.switch, chosen.mask)
        return Node.of(self.pool, slot, picks, self.rule, fewest[1], nearest, *last)

    def _last_criteria(self, slot: HostSlot, option: Option, at: ChassisSet) -> tuple[float, ...]:
        """Rows 8 to 11 of the cost table in docs/concepts/placement.md, and then the tie-breaks."""
        to_hub = to_host = narrowness = size = 0
        for others in self._others[slot.view]:
            far = others.cost(at.hub, slot.switch)
            to_hub, to_host = to_hub + far[0], to_host + far[1]
            narrowness, size = narrowness + far[2], size + far[3]
        self.budget.spend(3 + 6 * (len(option.picks) - len(option.gpu_picks)))
        paths = option.pooled, to_hub, to_host, at.narrowness, narrowness
        fit = at.memory + slot.free_gpus[0], at.gpus + slot.free_gpus[1], at.squares, size
        tie_breaks = option.gpus[0].size if option.gpus else 0, slot.order, at.mask
        return *paths, *fit, slot.host.device_limit, *tie_breaks

    def _pick_gpus(self, option: Option, chosen: ChassisSet) -> Picks:
        """Take small GPUs first. Then empty the fullest chassis, so that a release frees it all."""
        groups = [g for g in option.gpus if g.switch == IN_HOST or chosen.mask >> g.switch & 1]
        free: dict[int, int] = {}
        for group in groups:
            free[group.switch] = free.get(group.switch, 0) + len(group.devices)
        groups.sort(key=lambda g: (g.tier, g.size, -free[g.switch], abs(g.key)))
        return fill(self.pool.wants.get(GPU, ()), groups) or []


def with_separate_devices(nodes: Iterable[Node]) -> list[Node]:
    """Give each node different devices, where several have picked from the same group."""
    used: Counter[tuple[DevicePool, int]] = Counter()
    separate = []
    for node in nodes:
        merged: dict[int, tuple[Group, int]] = {}
        for group, count in node.picks:
            merged[group.key] = group, count + merged.get(group.key, (group, 0))[1]
        picks = []
        for key, (group, count) in merged.items():
            picks.append((group.without(used[node.pool, key]), count))
            used[node.pool, key] += count if key >= 0 else 0
        separate.append(node._replace(picks=picks))
    return separate
