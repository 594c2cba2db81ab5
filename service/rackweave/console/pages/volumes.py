"""Volumes, their attachments, and the arrays that hold them."""

from typing import Any

from starlette.responses import Response

from rackweave.console.fields import validated
from rackweave.console.page_context import PageContext, go_to
from rackweave.console.pages.compositions.compositions import changeable
from rackweave.console.section import Section
from rackweave.control.compositions import compositions
from rackweave.control.identity import projects
from rackweave.control.inventory import fabrics
from rackweave.control.volumes import attachments, volumes
from rackweave.domain.common import sizes
from rackweave.domain.common.pages import Order, PageRequest
from rackweave.domain.errors import Refusal
from rackweave.domain.identity.access import WRITERS
from rackweave.domain.volumes.volumes import AttachmentSpec, VolumeSpec, VolumeUpdate

section = Section()


@section.get("/volumes")
async def listing(ctx: PageContext) -> Response:
    project, fabric = ctx.fields.text("project"), ctx.fields.text("fabric")
    found = await ctx.read_page(volumes.page, ctx.paging(25), project, fabric, ctx.owner)
    arrays = await ctx.read_page(volumes.array_page, ctx.paging(6, Order.OLDEST, "arrays"), fabric)
    return await ctx.page("volumes/list.html", volumes=found, arrays=arrays)


@section.get("/volumes/new")
async def new(ctx: PageContext) -> Response:
    ctx.who.require(*WRITERS)
    return await ctx.page(
        "volumes/new.html",
        refresh=0,
        fabrics=await ctx.read(fabrics.page, PageRequest()),
        projects=await ctx.read(projects.page, PageRequest()),
    )


@section.post("/volumes/new")
async def create(ctx: PageContext) -> Response:
    fields = ctx.fields
    given = fields.pick("name", "protection", "fabric", "project", "drives", "host", "format")
    given |= fields.pick("multi_writer", "overwrite")
    spec = validated(VolumeSpec, given | {"size_gib": _size(ctx)})
    return go_to("volumes", (await ctx.write(volumes.create, spec)).id)


@section.get("/volumes/{volume}")
async def show(ctx: PageContext, volume: str) -> Response:
    found = await ctx.read(volumes.get, volume)
    history = await ctx.history(found.id)
    detachable = await ctx.read(attachments.detachable, found.id)
    return await ctx.page("volumes/one.html", volume=found, history=history, detachable=detachable)


@section.get("/volumes/{volume}/attach")
async def ask_to_attach(ctx: PageContext, volume: str) -> Response:
    found = await ctx.read(volumes.get, volume)
    ctx.who.require(*WRITERS)
    ctx.require_unfinished(found, found.name)
    own = changeable(
        ctx, await ctx.read(compositions.page, PageRequest(), found.project, None, None)
    )
    return await ctx.page("volumes/attach.html", refresh=0, volume=found, compositions=own)


@section.post("/volumes/{volume}/attach")
async def attach(ctx: PageContext, volume: str) -> Response:
    given = ctx.fields.pick("composition", "access", "node", "fill_from")
    made = await ctx.write(attachments.attach, volume, None, validated(AttachmentSpec, given))
    return go_to("volumes", made.volume_id)


@section.get("/volumes/{volume}/detach/{attachment}")
async def ask_to_detach(ctx: PageContext, volume: str, attachment: str) -> Response:
    ctx.who.require(*WRITERS)
    found = await ctx.read(attachments.get, volume, attachment, None)
    attached = await ctx.read(volumes.get, volume)
    if found.id not in await ctx.read(attachments.detachable, attached.id):
        ctx.require_may_change(attached.project, attached.owner, attached.name)
    return await ctx.page("volumes/detach.html", refresh=0, volume=attached, attachment=found)


@section.post("/volumes/{volume}/detach/{attachment}")
async def detach(ctx: PageContext, volume: str, attachment: str) -> Response:
    fence = ctx.fields.flag("fence")
    leaving = await ctx.write(attachments.detach, volume, attachment, None, fence)
    return go_to("volumes", leaving.volume_id)


@section.get("/volumes/{volume}/grow")
@section.get("/volumes/{volume}/seal")
@section.get("/volumes/{volume}/delete")
async def ask_to_change(ctx: PageContext, volume: str) -> Response:
    ctx.who.require(*WRITERS)
    found = await ctx.read(volumes.get, volume)
    ctx.require_may_change(found.project, found.owner, found.name)
    action = ctx.path_parts[-1]
    # A failed volume is deleted to free its name, and a deletion that is stuck can be abandoned.
    still_open = ("failed", "deleting") if action == "delete" else ()
    ctx.require_unfinished(found, found.name, *still_open)
    return await ctx.page(f"volumes/{action}.html", refresh=0, volume=found)


@section.post("/volumes/{volume}/grow")
async def grow(ctx: PageContext, volume: str) -> Response:
    return await _update(ctx, volume, {"size_gib": _size(ctx)})


@section.post("/volumes/{volume}/seal")
async def seal(ctx: PageContext, volume: str) -> Response:
    if ctx.fields.flag("unseal"):
        return await _update(ctx, volume, {"sealed": False})
    sealed = await ctx.write(volumes.seal_if, volume, ctx.fields.all("writer"))
    return go_to("volumes", sealed.id)


@section.post("/volumes/{volume}/delete")
async def delete(ctx: PageContext, volume: str) -> Response:
    deleting = await ctx.write(volumes.delete, volume, None, ctx.fields.flag("abandon"))
    return go_to("volumes", deleting.id)


def _size(ctx: PageContext) -> float:
    try:
        return sizes.volume_gib(ctx.fields.text("size_gib") or "")
    except ValueError as error:
        raise Refusal.of_field("size_gib", str(error)) from None


async def _update(ctx: PageContext, volume: str, changes: dict[str, Any]) -> Response:
    changed = await ctx.write(volumes.update, volume, None, validated(VolumeUpdate, changes))
    return go_to("volumes", changed.id)
