"""Pausing a fabric, and resuming it after showing how it differs from our records."""

from starlette.responses import Response

from rackweave.console.page_context import PageContext, go_to
from rackweave.console.section import Section
from rackweave.control.inventory import fabric_differences, fabrics
from rackweave.domain.common.pages import Order
from rackweave.domain.identity.access import Role
from rackweave.domain.inventory.inventory import FabricUpdate

section = Section()


@section.get("/fabrics/{fabric}/pause")
async def confirm_pause(ctx: PageContext, fabric: str) -> Response:
    ctx.who.require(Role.ADMIN)
    return await ctx.page("pause.html", fabric=await ctx.read(fabrics.get, fabric))


@section.post("/fabrics/{fabric}/pause")
async def pause(ctx: PageContext, fabric: str) -> Response:
    return await _set(ctx, fabric, paused=True)


@section.get("/fabrics/{fabric}/resume")
async def confirm_resume(ctx: PageContext, fabric: str) -> Response:
    found = await ctx.read(fabric_differences.page, fabric, ctx.paging(200, Order.OLDEST))
    shown = await ctx.read(fabrics.get, fabric)
    return await ctx.page("resume.html", fabric=shown, differences=found)


@section.post("/fabrics/{fabric}/resume")
async def resume(ctx: PageContext, fabric: str) -> Response:
    return await _set(ctx, fabric, paused=False, force=ctx.fields.flag("force"))


async def _set(ctx: PageContext, fabric: str, paused: bool, force: bool = False) -> Response:
    update, settings = FabricUpdate(paused=paused), ctx.service.settings
    changed = await ctx.write(fabrics.reconfigure, fabric, update, settings, force)
    return go_to("fabrics", changed.id)
