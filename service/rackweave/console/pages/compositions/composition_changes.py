"""Resizing, repairing and releasing a composition.

Each page previews what would be lost. The change is refused if that differs when it is confirmed.
"""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

from starlette.responses import Response

from rackweave.console import picture, shapes
from rackweave.console.fields import Fields, validated
from rackweave.console.page_context import PageContext, go_to
from rackweave.console.section import Section
from rackweave.control.compositions import compositions, consequences, profiles, resizing
from rackweave.control.compositions.consequences import Change, Consequences
from rackweave.control.inventory import devices
from rackweave.domain.common.pages import PageRequest
from rackweave.domain.compositions.compositions import Composition, CompositionUpdate
from rackweave.domain.errors import Code, Refusal
from rackweave.domain.identity.access import WRITERS

ChangeBuilder = Callable[[PageContext, Composition], Awaitable[Change | None]]
"""Returns the change that a form asks for, or None if it asks for none."""

_ALL = PageRequest(1000)

section = Section()


@section.get("/compositions/{composition}/resize")
async def show_resize(ctx: PageContext, composition: str) -> Response:
    values = await _preview(ctx, composition, _resize)
    now: Composition = values["composition"]
    fabric = now.nodes[0].fabric if now.nodes and not now.ended_at else None
    models = await ctx.read(devices.capacity_page, _ALL, fabric, None)
    return await ctx.page(
        "resize.html",
        refresh=0,
        models=models.items,
        kinds=dict.fromkeys(model.kind for model in models.items),
        profiles=(await ctx.read(profiles.page, _ALL)).items,
        **values,
    )


@section.post("/compositions/{composition}/resize")
async def resize(ctx: PageContext, composition: str) -> Response:
    return await _apply(ctx, composition, _resize)


@section.get("/compositions/{composition}/repair")
async def show_repair(ctx: PageContext, composition: str) -> Response:
    values = await _preview(ctx, composition, _repair)
    return await ctx.page("confirm_change.html", 0, verb="Repair", **values)


@section.post("/compositions/{composition}/repair")
async def repair(ctx: PageContext, composition: str) -> Response:
    return await _apply(ctx, composition, _repair)


@section.get("/compositions/{composition}/release")
async def show_release(ctx: PageContext, composition: str) -> Response:
    values = await _preview(ctx, composition, _release)
    return await ctx.page("confirm_change.html", 0, verb="Release", **values)


@section.post("/compositions/{composition}/release")
async def release(ctx: PageContext, composition: str) -> Response:
    return await _apply(ctx, composition, _release)


async def _resize(ctx: PageContext, now: Composition) -> Change | None:
    fields = ctx.fields
    asked = fields.pick("profile", *shapes.RULES, "priority", "auto_repair", "allow_power_cycle")
    if fields.flag("idle_seconds"):
        asked["idle_seconds"] = fields.seconds("idle_seconds")
    start = now.request.devices
    held = [device for node in now.nodes for device in node.devices]
    if profile := fields.text("profile"):
        start, held = (await ctx.read(profiles.get, profile)).request.devices, []
    if not (lines := shapes.overlaid(start, fields, held)):
        raise Refusal.of_field("devices", "a node needs at least one; to give up all, release it")
    if lines != start:
        asked["devices"] = lines
    return partial(resizing.resize, update=validated(CompositionUpdate, asked)) if asked else None


async def _repair(ctx: PageContext, now: Composition) -> Change:
    return partial(resizing.repair, allow_power_cycle=ctx.fields.flag("allow_power_cycle"))


async def _release(ctx: PageContext, now: Composition) -> Change:
    # The preview lists any host that would be switched off, so confirming it allows that.
    return partial(compositions.release, allow_power_cycle=True)


async def _preview(ctx: PageContext, reference: str, build: ChangeBuilder) -> dict[str, Any]:
    ctx.who.require(*WRITERS)
    now = await ctx.read(compositions.get, reference)
    ctx.require_may_change(now.project, now.owner, now.name)
    ctx.require_unfinished(now, now.name, *(("failed", "releasing") if build is _release else ()))
    preview, error = await _try_change(ctx, now, build)
    needs_power_cycle, typed = False, ctx.fields
    if error and not typed.flag("allow_power_cycle"):
        ctx.fields = Fields([*typed.pairs, ("allow_power_cycle", "true")])
        needs_power_cycle = (await _try_change(ctx, now, build))[1] is None
        ctx.fields = typed
    nodes = preview.after.nodes if preview else now.nodes
    leaving = {move.id for move in preview.detached} if preview else set()
    pictures = [] if build is _release else await picture.of_nodes(ctx, nodes, leaving)
    values = {"preview": preview, "plan_error": error, "needs_power_cycle": needs_power_cycle}
    return {"composition": now, "pictures": pictures, **values}


async def _try_change(
    ctx: PageContext, now: Composition, build: ChangeBuilder
) -> tuple[Consequences | None, Refusal | None]:
    """Return what the change would do, or why it would be refused. Nothing is changed."""
    try:
        if not (change := await build(ctx, now)):
            return None, None
        ignore_agent = ctx.fields.flag("ignore_agent")
        return await ctx.write(consequences.preview_change, now.id, change, ignore_agent), None
    except Refusal as refusal:
        if refusal.code in (Code.UNAUTHENTICATED, Code.UNAVAILABLE):
            raise
        return None, refusal


async def _apply(ctx: PageContext, reference: str, build: ChangeBuilder) -> Response:
    ctx.who.require(*WRITERS)
    now = await ctx.read(compositions.get, reference)
    ctx.require_may_change(now.project, now.owner, now.name)
    if change := await build(ctx, now):
        seen, ignore_agent = ctx.fields.text("seen") or "", ctx.fields.flag("ignore_agent")
        await ctx.write(consequences.accept, now.id, change, seen, ignore_agent)
    return go_to("compositions", now.id)
