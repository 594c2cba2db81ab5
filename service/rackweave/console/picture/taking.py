"""Pictures of what a visitor may see."""

import asyncio
from collections.abc import Collection, Sequence

from rackweave.console.picture.drawing import WHOLE, Picture, Window, draw
from rackweave.console.visit import Visit
from rackweave.control import wiring
from rackweave.domain.plans import PlannedNode

_MOST_FABRICS = 4


async def of_fabric(
    visit: Visit,
    fabric: str,
    nodes: Sequence[PlannedNode] = (),
    leaving: Collection[str] = (),
    window: Window = WHOLE,
) -> Picture:
    wired = await visit.read(wiring.of_fabric, fabric)
    return await asyncio.to_thread(draw, wired, nodes, leaving, window)


async def of_nodes(
    visit: Visit, nodes: Sequence[PlannedNode], leaving: Collection[str] = ()
) -> list[Picture]:
    """One for each of the first few fabrics that they are in."""
    fabrics = list(dict.fromkeys(node.fabric for node in nodes if node.host_id))
    return [await of_fabric(visit, name, nodes, leaving) for name in fabrics[:_MOST_FABRICS]]
