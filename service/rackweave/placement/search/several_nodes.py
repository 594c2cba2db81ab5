"""Places several nodes on given hosts, at the least total cost.

It takes the best node, then the best of what is left, and so on. Usually the total equals a lower
bound, which proves it optimal. Only otherwise is there a search for better: `chassis_split` where
only the numbers of GPUs matter, and `backtracking` in the other cases.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from contextlib import suppress

from rackweave.placement.search import bulk_matching, counting
from rackweave.placement.search.backtracking import Backtracking
from rackweave.placement.search.budget import Budget, OutOfSteps
from rackweave.placement.search.chassis_split import ChassisSplit, Parts
from rackweave.placement.search.device_groups import Group, count_devices
from rackweave.placement.search.device_pool import GPU, DevicePool, HostSlot, distinct
from rackweave.placement.search.node import Chooser, Cost, Node, RatedHost, total
from rackweave.placement.search.node_picker import NodePicker, Remaining
from rackweave.placement.search.rules import Rule

# `chassis_split` recurses once for each node and model, and does more work to tell models apart.
_MAX_NODES_SPLIT = 256
_MAX_NODES_BY_MODEL = 64
_MAX_MODELS = 16


def cost_of(nodes: Iterable[Node]) -> Cost:
    return total(node.cost for node in nodes)


class Packer:
    """Places `count` nodes. With `any_fit` it takes the first placement that it finds."""

    def __init__(
        self, pools: Sequence[DevicePool], count: int, rule: Rule, budget: Budget, any_fit: bool
    ) -> None:
        self._count, self._rule, self._budget, self._any_fit = count, rule, budget, any_fit
        self._splits: dict[tuple[DevicePool, ...], tuple[list[str], ChassisSplit]] = {}
        self.choosers = {pool: Chooser(pool, rule, budget) for pool in pools}
        self.hosts: list[RatedHost] = []
        """Those that could hold a node, the best first. Methods take a subset; by default all."""
        for pool, chooser in self.choosers.items():
            costs: dict[Hashable, Cost | None] = {}
            budget.charge(len(pool.slots))
            for slot in pool.slots:
                if (host_type := (slot.view, slot.host.max_devices)) not in costs:
                    skip = (len(self.hosts) >= count and budget.is_spent()) or budget.must_give_up()
                    costs[host_type] = None if skip else chooser.cost(slot, exact=not any_fit)
                if (cost := costs[host_type]) is not None:
                    self.hosts.append(RatedHost(cost, pool, slot))
        self.hosts.sort(key=lambda host: host.alone)

    def lower_bound(self, hosts: Sequence[RatedHost] = ()) -> Cost | None:
        """No placement on these hosts costs less. None if counting shows that there is none."""
        hosts = hosts or self.hosts
        by_pool = _by_pool(hosts)
        self._budget.charge(len(hosts) + sum(len(pool.pooled()) for pool in by_pool))
        if sum(counting.max_nodes(*each, self._rule) for each in by_pool.items()) < self._count:
            return None
        bound = total(host.alone for host in hosts[: self._count])
        if self._any_fit or not hosts[0].pool.gpus_per_node or _have_own_gpus(hosts):
            return bound
        return bound._replace(chassis=max(bound.chassis, self._split(*by_pool)[1].min_parts))

    def pack(self, hosts: Sequence[RatedHost] = (), bound: Cost | None = None) -> list[Node] | None:
        """The best nodes on these hosts. `bound` is their `lower_bound`, if already known."""
        hosts = hosts or self.hosts
        if self._budget.must_give_up() or (bound := bound or self.lower_bound(hosts)) is None:
            return None
        nodes = self._one_by_one(hosts)
        if nodes is None and not self._any_fit and len(best := _by_pool(hosts[: self._count])) == 1:
            nodes = bulk_matching.match(*best.popitem(), self._rule, self._budget)
        if nodes is not None and (self._any_fit or cost_of(nodes) == bound):
            return nodes
        with self._budget.portion() as steps:
            if nodes is not None and self._only_numbers_matter(hosts):
                return self._with_best_split(hosts, cost_of(nodes).chassis, bound, steps) or nodes
            search = Backtracking(hosts, self._count, self._rule, steps)
            return search.find(cost_of(nodes) if nodes else None, bound) or nodes

    def _one_by_one(self, hosts: Sequence[RatedHost]) -> list[Node] | None:
        pickers = [
            NodePicker(self.choosers[pool], slots, self._count, self._any_fit)
            for pool, slots in _by_pool(hosts).items()
        ]
        nodes: list[Node] = []
        may_match = len(pickers) == 1
        while True:
            if may_match and (self._any_fit or self._budget.is_spent()):
                may_match = False
                if rest := pickers[0].match_all(self._count - len(nodes)):
                    return nodes + rest
            self._budget.charge(len(pickers))
            offers = [(node, picker) for picker in pickers if (node := picker.next_node)]
            if not offers:
                return None
            node, picker = min(offers, key=lambda offer: offer[0].cost)
            nodes.append(node)
            if len(nodes) == self._count:
                return nodes
            picker.take(node)

    def _split(self, *pools: DevicePool) -> tuple[list[str], ChassisSplit]:
        """The problem of sharing these pools' chassis, and its models ([""] if it ignores them)."""
        if pools not in self._splits:
            gpus = [(pool, group) for pool in pools for group in self._gpus(pool, pool.pooled())]
            by_model = (
                counting.needs_one_model(pools[0], self._rule)
                and self._count <= _MAX_NODES_BY_MODEL
                and len({group.model for _, group in gpus}) <= _MAX_MODELS
            )
            sizes: dict[str, dict[Hashable, int]] = defaultdict(lambda: defaultdict(int))
            for pool, group in gpus:
                sizes[group.model if by_model else ""][pool, group.switch] += len(group.devices)
            chassis = (of_model.values() for of_model in sizes.values())
            split = ChassisSplit(chassis, pools[0].gpus_per_node, self._count)
            self._splits[pools] = list(sizes), split
        return self._splits[pools]

    def _gpus(self, pool: DevicePool, groups: Iterable[Group]) -> list[Group]:
        return [group for group in counting.usable(groups, pool, self._rule) if group.kind is GPU]

    def _only_numbers_matter(self, hosts: Sequence[RatedHost]) -> bool:
        pool, rule = hosts[0].pool, self._rule
        models = {group.model for group in self._gpus(pool, pool.pooled())}
        return (
            self._count <= _MAX_NODES_SPLIT
            and len(pool.wants.get(GPU, ())) == 1
            and len(_by_pool(hosts)) == 1
            and all(zone is None for zone in pool.zones)
            and not any(g.held or g.kind is GPU for host in hosts for g in host.slot.own)
            and not (rule.one_socket or rule.one_chassis)
            and (not rule.one_model or len(models) == len(self._split(pool)[0]))
        )

    def _with_best_split(
        self, hosts: Sequence[RatedHost], to_beat: int, bound: Cost, steps: Budget
    ) -> list[Node] | None:
        """Nodes that use fewer than `to_beat` chassis in all, if any are found."""
        pool, slots = hosts[0].pool, [host.slot for host in hosts]
        (models, split), best = self._split(pool), None
        with suppress(OutOfSteps):
            while to_beat > bound.chassis and (found := split.find(to_beat - 1, steps)):
                best, to_beat = found, sum(len(parts) for _, parts in found)
        if best is None:
            return None
        remaining, nodes = Remaining(pool, slots, prune=False), []
        for model, parts in best:
            left = remaining.groups()
            gpus = [group for group in self._gpus(pool, left) if models[model] in ("", group.model)]
            offered = _gpus_for(parts, gpus, pool) + [g for g in left if g.kind is not GPU]
            chooser = Chooser(remaining.as_pool(offered), self._rule, self._budget)
            if (node := chooser.best(distinct(slots))) is None:
                steps.cut_short = True
                return None
            slots.remove(node.slot)
            remaining.take(node)
            nodes.append(node)
        return nodes


def _gpus_for(parts: Parts, gpus: list[Group], pool: DevicePool) -> list[Group]:
    """Pick the actual GPUs for one node of a `ChassisSplit`, which deals only in numbers.

    Each of `parts` says to take some GPUs from a chassis that has a given number free. Of the
    chassis with that number, this uses the nearest to the one that it used last.
    """
    chassis = defaultdict(list)
    for group in sorted(gpus, key=lambda group: group.key):
        chassis[group.switch].append(group)
    chosen: list[Group] = []
    for size, missing in parts:
        switch = min(
            (switch for switch, groups in chassis.items() if count_devices(groups) == size),
            key=lambda switch: pool.tree.path(chosen[-1].switch, switch)[0] if chosen else 0,
        )
        for group in chassis.pop(switch):
            if missing:
                chosen.append(group._replace(devices=group.devices[:missing]))
                missing -= len(chosen[-1].devices)
    return chosen


def _by_pool(hosts: Iterable[RatedHost]) -> dict[DevicePool, list[HostSlot]]:
    slots = defaultdict(list)
    for host in hosts:
        slots[host.pool].append(host.slot)
    return slots


def _have_own_gpus(hosts: Iterable[RatedHost]) -> bool:
    return any(group.kind is GPU for host in hosts for group in host.slot.own)
