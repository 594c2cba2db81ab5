"""Changing the ticked devices or hosts, or all the devices of a chassis, after a confirmation."""

from starlette.responses import Response

from rackweave.console import shapes
from rackweave.console.page_context import PageContext, go_to
from rackweave.console.section import Section
from rackweave.control.inventory import selections
from rackweave.control.inventory.selections import Action, Selection
from rackweave.domain.errors import Code, Refusal

section = Section()


@section.get("/devices/selected")
@section.get("/hosts/selected")
async def confirm(ctx: PageContext) -> Response:
    selection, selected = _selection(ctx), None
    try:
        selected = await ctx.read(selections.resolve, selection)
    except Refusal as refusal:
        if refusal.code in (Code.UNAUTHENTICATED, Code.FORBIDDEN):
            raise
        ctx.refusal = refusal
    return await ctx.page("selected.html", refresh=0, selection=selection, selected=selected)


@section.post("/devices/selected")
@section.post("/hosts/selected")
async def change(ctx: PageContext) -> Response:
    fields = ctx.fields
    typed = shapes.parse_labels((fields.text("labels") or "").splitlines(), "labels")
    labels = {key: value or None for key, value in typed.items()}
    seen, note = fields.text("seen") or "", fields.text("note")
    done = await ctx.write(selections.change, _selection(ctx), seen, note, labels)
    fabrics = {thing.fabric_id for thing in done.things}
    switches = {thing.switch for thing in done.things}
    return go_to(
        ctx.path_parts[0],
        fabric=fabrics.pop() if len(fabrics) == 1 else None,
        switch=switches.pop() if len(switches) == 1 else None,
    )


def _selection(ctx: PageContext) -> Selection:
    return Selection(
        action=ctx.fields.choice("action", Action) or Action.DISABLE,
        ids=ctx.fields.all("id"),
        are_hosts=ctx.path_parts[0] == "hosts",
        **ctx.fields.pick("chassis", "fabric"),
    )
