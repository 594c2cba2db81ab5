"""Resizing, repairing and releasing a composition.

Each page previews what would be lost. The change is refused if that differs when it is confirmed.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

from starlette.responses import Response

from rackweave.console import picture, shapes
from rackweave.console.fields import Fields, validated
from rackweave.console.page_context import PageContext, go_to
from rackweave.console.section import Section
from rackweave.control.compositions import compositions, consequences, resizing
from rackweave.control.compositions.consequences import Change, Consequences
from rackweave.control.inventory import devices
from rackweave.domain.common.pages import PageRequest
from rackweave.domain.compositions.compositions import Composition, CompositionUpdate
from rackweave.domain.errors import Code, Refusal
from rackweave.domain.identity.access import WRITERS
from rackweave.domain.inventory.inventory import Device

ChangeBuilder = Callable[[Composition, Fields], Change | None]
"""Returns the change that a form asks for, or None if it asks for none."""

section = Section()


@section.get("/compositions/{composition}/resize")
async def show_resize(ctx: PageContext, composition: str) -> Response:
    values = await _preview(ctx, composition, _resize)
    now: Composition = values["composition"]
    fabric = now.nodes[0].fabric if now.nodes and not now.ended_at else None
    models = await ctx.read(devices.capacity_page, PageRequest(1000), fabric, None)
    return await ctx.page(
        "resize.html",
        refresh=0,
        models=models.items,
        kinds=dict.fromkeys(model.kind for model in models.items),
        shown=shapes.fields_of(now.request.devices, _held(now)),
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


def _resize(now: Composition, fields: Fields) -> Change | None:
    if not (devices := shapes.overlaid(now.request.devices, fields, _held(now))):
        raise Refusal.of_field("devices", "a node needs at least one; to give up all, release it")
    if devices == now.request.devices:
        return None
    update = validated(CompositionUpdate, {"devices": devices, **fields.pick("allow_power_cycle")})
    return partial(resizing.resize, update=update)


def _repair(now: Composition, fields: Fields) -> Change:
    return partial(resizing.repair, allow_power_cycle=fields.flag("allow_power_cycle"))


def _release(now: Composition, fields: Fields) -> Change:
    # The preview lists any host that would be switched off, so confirming it allows that.
    return partial(compositions.release, allow_power_cycle=True)


def _held(composition: Composition) -> list[Device]:
    return [device for node in composition.nodes for device in node.devices]


async def _preview(ctx: PageContext, reference: str, build: ChangeBuilder) -> dict[str, Any]:
    ctx.who.require(*WRITERS)
    now = await ctx.read(compositions.get, reference)
    ctx.require_may_change(now.project, now.owner, now.name)
    ctx.require_unfinished(now, now.name, *(("failed", "releasing") if build is _release else ()))
    preview, error = await _try_change(ctx, now, build, ctx.fields)
    needs_power_cycle = False
    if error and not ctx.fields.flag("allow_power_cycle"):
        allowing = Fields([*ctx.fields.pairs, ("allow_power_cycle", "on")])
        needs_power_cycle = (await _try_change(ctx, now, build, allowing))[1] is None
    nodes = preview.after.nodes if preview else now.nodes
    leaving = {move.id for move in preview.detached} if preview else set()
    pictures = [] if build is _release else await picture.of_nodes(ctx, nodes, leaving)
    values = {"preview": preview, "plan_error": error, "needs_power_cycle": needs_power_cycle}
    return {"composition": now, "pictures": pictures, **values}


async def _try_change(
    ctx: PageContext, now: Composition, build: ChangeBuilder, fields: Fields
) -> tuple[Consequences | None, Refusal | None]:
    """Return what the change would do, or why it would be refused. Nothing is changed."""
    try:
        change = build(now, fields)
        return await ctx.write(
            consequences.preview_change, now.id, change
        ) if change else None, None
    except Refusal as refusal:
        if refusal.code in (Code.UNAUTHENTICATED, Code.UNAVAILABLE):
            raise
        return None, refusal


async def _apply(ctx: PageContext, reference: str, build: ChangeBuilder) -> Response:
    ctx.who.require(*WRITERS)
    now = await ctx.read(compositions.get, reference)
    ctx.require_may_change(now.project, now.owner, now.name)
    if change := build(now, ctx.fields):
        await ctx.write(consequences.accept, now.id, change, ctx.fields.text("seen") or "")
    return go_to("compositions", now.id)
