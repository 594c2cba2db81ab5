"""Loads a fabric's topology, as far as the caller may see it, and lays out its picture."""

import asyncio
from collections.abc import Collection, Sequence

from rackweave.console.page_context import PageContext
from rackweave.console.picture.drawing import WHOLE, Picture, Viewport, draw
from rackweave.control.inventory import overview
from rackweave.domain.compositions.plans import PlannedNode

_MOST_FABRICS = 4


async def of_fabric(
    ctx: PageContext,
    fabric: str,
    nodes: Sequence[PlannedNode] = (),
    leaving: Collection[str] = (),
    viewport: Viewport = WHOLE,
) -> Picture:
    topology = await ctx.read(overview.of_fabric, fabric)
    return await asyncio.to_thread(draw, topology, nodes, leaving, viewport)


async def of_nodes(
    ctx: PageContext, nodes: Sequence[PlannedNode], leaving: Collection[str] = ()
) -> list[Picture]:
    """A picture of each of the first few fabrics that these nodes are in."""
    fabrics = list(dict.fromkeys(node.fabric for node in nodes if node.host_id))
    return [await of_fabric(ctx, name, nodes, leaving) for name in fabrics[:_MOST_FABRICS]]
