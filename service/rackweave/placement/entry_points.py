"""The planner's entry points: place a new composition, or resize an existing one."""

from collections.abc import Sequence
from dataclasses import replace

from rackweave.placement.explain.no_fit import NoFit
from rackweave.placement.model import Need, Pool
from rackweave.placement.result import NodePlacement, Placement
from rackweave.placement.search import fabric_choice, planner
from rackweave.placement.search.budget import Budget
from rackweave.placement.search.fabric_choice import Fabrics, ListedFabrics
from rackweave.placement.search.node import Node


def place(need: Need, *pools: Pool) -> Placement | NoFit:
    """Choose hosts and devices for a new composition."""
    found = place_in(need, ListedFabrics(pools))
    return replace(found, pools=pools) if isinstance(found, NoFit) else found


def place_in(need: Need, fabrics: Fabrics) -> Placement | NoFit:
    """Like `place`, but reads each fabric only if it is needed. Its `NoFit` has no pools."""
    found, cut_short = fabric_choice.decide(need, fabrics)
    return _placement(found.nodes, cut_short) if found else NoFit(need, (), cut_short)


def resize(need: Need, *pools: Pool) -> Placement | NoFit:
    """Resize the node on each host of these pools, keeping as many held devices as possible."""
    nodes: list[Node] = []
    cut_short = False
    for pool in pools:
        budget = Budget()
        found = planner.solve(replace(need, node_count=len(pool.hosts)), [pool], budget)
        if found is None:
            return NoFit(need, pools, budget.cut_short, resizing=True)
        nodes += found.nodes
        cut_short |= budget.cut_short
    return _placement(nodes, cut_short)


def _placement(nodes: Sequence[Node], cut_short: bool) -> Placement:
    placed = (
        NodePlacement(node.slot.host, tuple(node.devices()), node.pool.source, node.pool.tree)
        for node in nodes
    )
    return Placement(tuple(placed), cut_short)
