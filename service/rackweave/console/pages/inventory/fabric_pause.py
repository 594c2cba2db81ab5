"""Pausing a fabric, dealing with how it differs from our records, and resuming it."""

from starlette.responses import Response

from rackweave.console.page_context import PageContext, go_to
from rackweave.console.section import Section
from rackweave.control.compositions import compositions
from rackweave.control.inventory import fabric_differences, fabrics, maintenance
from rackweave.domain.common.pages import Order, PageRequest
from rackweave.domain.identity.access import STORAGE_PROJECT, Role
from rackweave.domain.inventory.inventory import FabricUpdate

section = Section()


@section.get("/fabrics/{fabric}/pause")
async def confirm_pause(ctx: PageContext, fabric: str) -> Response:
    ctx.who.require(Role.ADMIN)
    if (found := await ctx.read(fabrics.get, fabric)).paused and not ctx.refusal:
        return go_to("fabrics", found.id)
    return await ctx.page("pause.html", 0, fabric=found)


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


@section.get("/fabrics/{fabric}/forget")
async def choose_composition(ctx: PageContext, fabric: str) -> Response:
    ctx.who.require(Role.ADMIN)
    shown = await ctx.read(fabrics.get, fabric)
    work = await ctx.read(compositions.page, ctx.paging(100), None, shown.id, None)
    # Those that store volumes are listed only if their project is asked for.
    storage = await ctx.read_page(compositions.page, PageRequest(), STORAGE_PROJECT, shown.id, None)
    found = [each for each in (*work.items, *storage.items) if each.nodes and not each.ended_at]
    return await ctx.page("forget/choose.html", fabric=shown, work=work, found=found)


@section.get("/compositions/{composition}/forget")
async def confirm_forgetting(ctx: PageContext, composition: str) -> Response:
    ctx.who.require(Role.ADMIN)
    found = await ctx.read(compositions.get, composition)
    ctx.require_unfinished(found, found.name, "releasing")
    volumes = await ctx.read(maintenance.preview_forgetting, found.id)
    return await ctx.page("forget/confirm.html", 0, composition=found, volumes=volumes)


@section.post("/compositions/{composition}/forget")
async def forget(ctx: PageContext, composition: str) -> Response:
    ctx.who.require(Role.ADMIN)
    nodes = (await ctx.read(compositions.get, composition)).nodes
    await ctx.write(maintenance.forget, composition, None)
    return go_to("fabrics", nodes[0].fabric, "resume")


async def _set(ctx: PageContext, fabric: str, paused: bool, force: bool = False) -> Response:
    update, settings = FabricUpdate(paused=paused), ctx.service.settings
    changed = await ctx.write(fabrics.reconfigure, fabric, update, settings, force)
    return go_to("fabrics", changed.id)
