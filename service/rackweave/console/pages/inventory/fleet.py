"""The overview of all fabrics, and one fabric's page."""

from typing import Any

from starlette.responses import Response

from rackweave.console import picture
from rackweave.console.page_context import PageContext, go_to
from rackweave.console.section import Section
from rackweave.control.compositions import compositions
from rackweave.control.inventory import devices, fabrics, overview
from rackweave.control.operations import attention
from rackweave.domain.common.pages import Order, PageRequest
from rackweave.domain.states import DeviceState

section = Section()


@section.get("/")
async def fleet(ctx: PageContext) -> Response:
    if ctx.is_in_no_project:
        return go_to("people", "me")
    search = ctx.fields.text("name")
    found = await ctx.read(overview.fleet, ctx.paging(24, Order.OLDEST), search)
    values: dict[str, Any] = {"fleet": found, "picture": None}
    if len(found.items) == 1 and not (search or ctx.fields.text("cursor")):
        values |= await _picture_values(ctx, found.items[0].fabric.id)
    values["concerns"] = await ctx.read(attention.page, PageRequest(1))
    return await ctx.page("fleet.html", totals=await ctx.read(overview.totals, None), **values)


@section.get("/fabrics/{fabric}")
async def show_fabric(ctx: PageContext, fabric: str) -> Response:
    values = await _picture_values(ctx, fabric)
    return await ctx.page("fabric.html", totals=await ctx.read(overview.totals, fabric), **values)


@section.post("/fabrics/{fabric}/discover")
async def discover(ctx: PageContext, fabric: str) -> Response:
    return go_to("fabrics", (await ctx.write(fabrics.rediscover, fabric)).id)


async def _picture_values(ctx: PageContext, fabric: str) -> dict[str, Any]:
    reference = ctx.fields.text("composition")
    # The highlighted composition may have been released since the link was made.
    chosen = await ctx.read_or_none(compositions.get, reference) if reference else None
    viewport = picture.Viewport(ctx.fields.text("switch"), ctx.fields.text("after"))
    drawn = await picture.of_fabric(ctx, fabric, chosen.nodes if chosen else (), viewport=viewport)
    only_held = devices.DeviceFilter(fabric, state=DeviceState.HELD)
    held = await ctx.read(devices.page, PageRequest(1), only_held)
    return {
        "picture": drawn,
        "chosen": chosen if drawn.highlight else None,
        "holds_drives": bool(held.items),
    }
