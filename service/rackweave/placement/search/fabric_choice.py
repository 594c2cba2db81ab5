"""Chooses among fabrics, reading as few of them as possible.

Fabrics are tried in order until one gives a placement that no other could beat. Nodes are spread
over several fabrics only if no single one has room.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple, Protocol

from rackweave.placement.model import Need, Pool
from rackweave.placement.search import network, planner
from rackweave.placement.search.budget import Budget
from rackweave.placement.search.device_pool import GPU
from rackweave.placement.search.network import NetworkCost
from rackweave.placement.search.planner import Solution

MAX_FABRICS = 32


class Fabrics(Protocol):
    def with_room(self, need: Need, after: Pool | None = None, chassis: int = 0) -> Iterator[Pool]:
        """The fabrics that follow `after` and might hold the whole request. Extra ones do no harm.

        A fabric may be left out if it has no free built-in GPU, and no chassis with at least
        `chassis` free GPUs.
        """


class ListedFabrics:
    """Fabrics whose pools are already in memory."""

    def __init__(self, pools: Sequence[Pool]) -> None:
        self._pools = pools

    def with_room(self, need: Need, after: Pool | None = None, chassis: int = 0) -> Iterator[Pool]:
        start = next((n + 1 for n, pool in enumerate(self._pools) if pool is after), 0)
        return (pool for pool in self._pools[start:] if len(pool.hosts) >= need.node_count)


class _FabricCost(NamedTuple):
    """What fabrics are compared by. The defaults are the best possible."""

    unmet: tuple[bool, bool] = False, False
    models_differ: bool = False
    extra_chassis: int = 0
    network_cost: NetworkCost = NetworkCost()

    @classmethod
    def of(cls, found: Solution) -> "_FabricCost":
        extra = sum(max(node.cost.chassis - 1, 0) for node in found.nodes)
        hosts = [node.slot.host for node in found.nodes]
        apart = network.cost_of(hosts) if network.is_known(hosts) else NetworkCost()
        return cls(found.unmet, found.models_differ, extra, apart)

    def chassis_to_beat(self, need: Need) -> int:
        """The free GPUs that another fabric must have in one chassis to beat this cost.

        To win, it must place some node in fewer chassis than the average here. Returns 0, which
        rules out no fabric, if it could also win on another criterion.
        """
        if self._replace(extra_chassis=0) != _FabricCost():
            return 0
        most = 1 + (self.extra_chassis - 1) // need.node_count
        return -(-need.per_node(GPU) // most)


def decide(need: Need, fabrics: Fabrics) -> tuple[Solution | None, bool]:
    """The best nodes, and whether a limit cut the search short."""
    found, cut_short = _in_one_fabric(need, fabrics)
    if found is not None or need.node_count == 1:
        return found, cut_short
    one, pools = replace(need, node_count=1), list[Pool]()
    for pool in fabrics.with_room(one):
        if planner.fits(one, [pool], Budget()):
            # Each of these fabrics holds at least one node, so `node_count` of them are enough.
            if len(pools) == max(need.node_count, MAX_FABRICS):
                cut_short = True
                break
            pools.append(pool)
    budget = Budget()
    found = planner.solve(need, pools, budget) if pools[1:] else None
    return found, cut_short or budget.cut_short


def _in_one_fabric(need: Need, fabrics: Fabrics) -> tuple[Solution | None, bool]:
    best: tuple[_FabricCost, Solution] | None = None
    cut_short, compared, chassis = False, 0, 0
    pools = fabrics.with_room(need)
    while pool := next(pools, None):
        if chassis and not _has_chassis(pool, chassis):
            continue
        budget = Budget()
        found = planner.solve(need, [pool], budget)
        cut_short |= budget.cut_short
        if found is None:
            continue
        cost = _FabricCost.of(found)
        if best is None or cost < best[0]:
            best = cost, found
            if cost == _FabricCost():
                break
            chassis = cost.chassis_to_beat(need)
            pools = fabrics.with_room(need, pool, chassis)
        if (compared := compared + 1) > MAX_FABRICS:
            return best[1], True
    return best[1] if best else None, cut_short


def _has_chassis(pool: Pool, size: int) -> bool:
    gpus = [device for device in pool.devices if device.kind is GPU]
    fullest = max(Counter(gpu.switch for gpu in gpus).values(), default=0)
    return fullest >= size or any(gpu.built_in for gpu in gpus)
