"""Finds the best nodes for a request on given fabrics.

Preferences are tried as requirements, the strictest first, and so is one GPU model for all nodes.
Under each such rule, `node` places one node or `several_nodes` places more. For several, hosts that
are close on the network are tried first, and are kept if they cost no more than any others.
"""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from itertools import product
from typing import NamedTuple

from rackweave.domain.compositions.shapes import Affinity
from rackweave.placement.model import Need, Pool
from rackweave.placement.search import amounts, network, rules
from rackweave.placement.search.budget import Budget
from rackweave.placement.search.device_pool import GPU, DevicePool, distinct
from rackweave.placement.search.network import NetworkCost
from rackweave.placement.search.node import Chooser, Cost, Node, RatedHost
from rackweave.placement.search.rules import Rule
from rackweave.placement.search.several_nodes import Packer, cost_of

_TRIES = {Affinity.REQUIRED: [True], Affinity.PREFERRED: [True, False], Affinity.ANY: [False]}


class Solution(NamedTuple):
    nodes: Sequence[Node]
    unmet: tuple[bool, bool]
    """Whether the preference for one chassis was given up, and whether that for one socket was."""
    models_differ: bool = False
    """Whether the nodes have different GPU models from each other."""

    def cost(self) -> tuple[int, tuple[bool, bool], bool, Cost, NetworkCost, int]:
        cost = cost_of(self.nodes)
        memory = sum(node.slot.free_gpus[0] for node in self.nodes) + sum(
            g.size * count for node in self.nodes for g, count in node.picks if g.kind is GPU
        )
        return cost.given_up, self.unmet, self.models_differ, cost, _network(self.nodes), memory


def solve(need: Need, sources: Sequence[Pool], budget: Budget) -> Solution | None:
    if need.amount is None:
        return _solve_counts(need, sources, budget)
    found: Solution | None = None

    def search(pools: Sequence[Pool]) -> Sequence[Node] | None:
        nonlocal found
        found = _solve_counts(need, pools, budget)
        return found.nodes if found else None

    nodes = amounts.place(need, sources, search, budget)
    return found._replace(nodes=nodes) if found and nodes else None


def _solve_counts(need: Need, sources: Sequence[Pool], budget: Budget) -> Solution | None:
    pools = [DevicePool(need, source) for source in sources if source.hosts]
    resizing = any(host.held for source in sources for host in source.hosts)
    found: list[Solution] = []
    for unmet, rule in _rules(need):
        for models_differ, equally_strict in _model_rules(pools, need.node_count, rule):
            # A resize goes on to looser rules, since keeping its devices matters more than they do.
            if found and not resizing:
                break
            for each in equally_strict:
                if budget.is_spent() if found else budget.must_give_up():
                    break
                if nodes := _best_nodes(pools, need.node_count, each, budget):
                    found.append(Solution(nodes, unmet, models_differ))
    return min(found, key=Solution.cost) if found[1:] else next(iter(found), None)


class FitChecker:
    """Says whether requests fit, without looking for a good placement.

    Explaining a refusal asks about many requests that differ only in their counts, so the grouped
    devices are kept from one question to the next.
    """

    def __init__(self, sources: Sequence[Pool], budget: Budget) -> None:
        self._sources, self._budget = [source for source in sources if source.hosts], budget
        self._pools: dict[Hashable, list[DevicePool]] = {}

    def fits(self, need: Need) -> bool:
        budget, sources, count = self._budget, self._sources, need.node_count
        key = *(replace(line, count=0) for line in need.lines), *map(need.lacks_p2p, sources)
        budget.charge(2 * sum(len(source.devices) + len(source.hosts) for source in sources))
        if budget.must_give_up():
            return False
        if need.amount:
            return solve(need, sources, budget) is not None
        if key not in self._pools:
            self._pools[key] = [DevicePool(need, source) for source in sources]
        pools, rule = [pool.with_counts(need) for pool in self._pools[key]], loosest(need)
        if count == 1:
            return any(Chooser(pool, rule, budget).first(distinct(pool.slots)) for pool in pools)
        tries = (each for _, some in _model_rules(pools, count, rule) for each in some)
        packers = (Packer(pools, count, each, budget, any_fit=True) for each in tries)
        return any(packer.pack() for packer in packers)


def fits(need: Need, sources: Sequence[Pool], budget: Budget) -> bool:
    return FitChecker(sources, budget).fits(need)


def loosest(need: Need) -> Rule:
    """The rule that has the request's requirements and none of its preferences."""
    return list(_rules(need))[-1][1]


def _rules(need: Need) -> Iterator[tuple[tuple[bool, bool], Rule]]:
    """The rules to try, the strictest first, each with the preferences that it gives up."""
    chassis, socket = _TRIES[need.same_chassis], _TRIES[need.same_socket]
    if need.per_node(GPU) < 2:
        chassis = socket = [False]
    for one_chassis, one_socket in product(chassis, socket):
        unmet = one_chassis < chassis[0], one_socket < socket[0]
        yield unmet, Rule(not need.mix_gpu_models, one_chassis, one_socket)


def _model_rules(
    pools: Sequence[DevicePool], count: int, rule: Rule
) -> Iterator[tuple[bool, list[Rule]]]:
    """First a rule for each GPU model that could serve all nodes, then one with no model."""
    unstated = rules.open_lines(pools[0].lines.get(GPU, ())) if pools else 0
    models: Counter[str] = Counter()
    for pool in pools if count > 1 and rule.one_model else ():
        for group in (*pool.pooled(), *(group for slot in pool.slots for group in slot.own)):
            if group.kind is GPU and group.lines & unstated:
                models[group.model] += len(group.devices)
    if models:
        wanted = count * sum(line.count for line in pools[0].lines[GPU] if line.any_model)
        yield False, [rule._replace(model=model) for model, n in models.items() if n >= wanted]
    if len(models) != 1:
        yield bool(models), [rule]


def _best_nodes(
    pools: Sequence[DevicePool], count: int, rule: Rule, budget: Budget
) -> list[Node] | None:
    if count == 1:
        best = (Chooser(pool, rule, budget).best(distinct(pool.slots)) for pool in pools)
        return next(([node] for node in best if node), None)
    packer = Packer(pools, count, rule, budget, any_fit=False)
    if len(packer.hosts) <= count or not network.is_known(h.slot.host for h in packer.hosts):
        return packer.pack()
    return _close_together(packer, count, budget)


def _close_together(packer: Packer, count: int, budget: Budget) -> list[Node] | None:
    """Use the closest set of hosts on which the nodes cost no more than they would anywhere."""
    if (ideal := packer.lower_bound()) is None:
        return None
    anywhere = None
    for hosts in _host_sets(packer, count):
        if budget.is_spent():
            break
        if (bound := packer.lower_bound(hosts)) is None:
            continue
        tried = anywhere is None and bound == ideal
        nodes = packer.pack(hosts, bound) if tried else None
        if anywhere is None:
            # Packing may have proved a higher bound than `ideal`, so ask for it again.
            if nodes and (cost_of(nodes) == ideal or cost_of(nodes) == packer.lower_bound()):
                return nodes
            # Perhaps no hosts can reach the bound. Find out what all of them together can do.
            if (anywhere := packer.pack()) is None:
                return nodes
        if not tried and bound <= cost_of(anywhere):
            nodes = packer.pack(hosts, bound)
        if nodes and cost_of(nodes) <= cost_of(anywhere):
            return min(nodes, anywhere, key=_network)
    return anywhere or packer.pack()


def _network(nodes: Sequence[Node]) -> NetworkCost:
    return network.cost_of([node.slot.host for node in nodes])


def _host_sets(packer: Packer, count: int) -> Iterator[list[RatedHost]]:
    """Sets of hosts to try, the closest first: each edge switch's, and then wider sets."""
    best_node: dict[Hashable, tuple[float, ...]] = {}

    def rank(hosts: list[RatedHost]) -> tuple[tuple[float, ...], int]:
        """By the best node there; then the fewest hosts, to keep large switches for large jobs."""
        pool = hosts[0].pool
        slots = distinct(host.slot for host in hosts if host.pool is pool)
        if (key := (pool, *(slot.signature for slot in slots))) not in best_node:
            node = packer.choosers[pool].best(slots)
            # The last two criteria only break ties, by position.
            best_node[key] = (*node.cost, *node.later_criteria[:-2]) if node else ()
        return best_node[key], len(hosts)

    edges = [hosts for hosts in network.by_edge_switch(packer.hosts) if len(hosts) >= count]
    yield from sorted(edges, key=rank) if edges[1:] else edges
    # Start with the cheapest hosts, or the fullest switches might be full of worse ones.
    cheapest = [host for host in packer.hosts if host.alone <= packer.hosts[count - 1].alone]
    for among in [cheapest, packer.hosts] if len(cheapest) < len(packer.hosts) else [cheapest]:
        for hosts in network.wider_sets(among, count):
            yield sorted(hosts, key=lambda host: host.alone)
