"""Erasing held drives or declaring them blank, singly or for a fabric, after a confirmation."""

from starlette.responses import Response

from rackweave.console.page_context import PageContext, go_to
from rackweave.console.section import Section
from rackweave.control.compositions import consequences
from rackweave.control.drives import freeing
from rackweave.control.inventory import devices, fabrics
from rackweave.domain.identity.access import WRITERS, Role

section = Section()


@section.get("/devices/{device}/erase")
@section.get("/devices/{device}/declare-blank")
async def confirm_one(ctx: PageContext, device: str) -> Response:
    erases = _erases(ctx)
    drive = await ctx.read(devices.get, device, None)
    # A member is told whom a drive is kept for only if that is their own project.
    ctx.who.require(*(WRITERS if erases and drive.kept_for else [Role.ADMIN]))
    if drive.kept_for:
        ctx.require_may_change(drive.kept_for, drive.kept_owner, drive.name)
    return await ctx.page("drives/free_one.html", refresh=0, drive=drive, erases=erases)


@section.post("/devices/{device}/erase")
@section.post("/devices/{device}/declare-blank")
async def free_one(ctx: PageContext, device: str) -> Response:
    free = freeing.erase if _erases(ctx) else freeing.declare_blank
    return go_to("devices", (await ctx.write(free, device, None)).id)


@section.get("/fabrics/{fabric}/erase")
@section.get("/fabrics/{fabric}/declare-blank")
async def confirm_all(ctx: PageContext, fabric: str) -> Response:
    held = await ctx.read(consequences.held_drives, fabric)
    found, erases = await ctx.read(fabrics.get, fabric), _erases(ctx)
    return await ctx.page("drives/free_all.html", refresh=0, fabric=found, held=held, erases=erases)


@section.post("/fabrics/{fabric}/erase")
@section.post("/fabrics/{fabric}/declare-blank")
async def free_all(ctx: PageContext, fabric: str) -> Response:
    free = freeing.erase if _erases(ctx) else freeing.declare_blank
    await ctx.write(consequences.accept_freeing, fabric, free, ctx.fields.text("seen") or "")
    return go_to("fabrics", fabric)


def _erases(ctx: PageContext) -> bool:
    return ctx.path_parts[-1] == "erase"
