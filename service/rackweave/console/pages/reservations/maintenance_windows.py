"""Adding and removing maintenance windows, and seeing whose work runs into one."""

from starlette.responses import Response

from rackweave.console.fields import Fields, validated
from rackweave.console.page_context import PageContext, go_to
from rackweave.console.section import Section
from rackweave.control.inventory import fabrics
from rackweave.control.reservations import windows
from rackweave.domain.common.pages import PageRequest
from rackweave.domain.errors import Code, Refusal
from rackweave.domain.identity.access import Role
from rackweave.domain.reservations.windows import MaintenanceWindowSpec

section = Section()


@section.get("/maintenance/new")
async def show_form(ctx: PageContext) -> Response:
    ctx.who.require(Role.ADMIN)
    preview = error = None
    try:
        if ctx.fields.period("starts_at", "ends_at"):
            preview = await ctx.write(windows.preview, _spec(ctx.fields))
    except Refusal as refusal:
        if refusal.code in (Code.UNAUTHENTICATED, Code.UNAVAILABLE):
            raise
        error = refusal
    known = await ctx.read(fabrics.page, PageRequest(200))
    return await ctx.page("timeline/new_window.html", 0, fabrics=known, window=preview, error=error)


@section.post("/maintenance/new")
async def create(ctx: PageContext) -> Response:
    ctx.who.require(Role.ADMIN)
    return go_to("maintenance", (await ctx.write(windows.create, _spec(ctx.fields))).id)


@section.get("/maintenance/{window}")
async def show_window(ctx: PageContext, window: str) -> Response:
    return await ctx.page("timeline/window.html", 60, window=await ctx.read(windows.get, window))


@section.get("/maintenance/{window}/remove")
async def confirm_removal(ctx: PageContext, window: str) -> Response:
    ctx.who.require(Role.ADMIN)
    found = await ctx.read(windows.get, window)
    return await ctx.page("timeline/remove_window.html", 0, window=found)


@section.post("/maintenance/{window}/remove")
async def remove(ctx: PageContext, window: str) -> Response:
    await ctx.write(windows.remove, window)
    return go_to("timeline")


def _spec(fields: Fields) -> MaintenanceWindowSpec:
    starts_at, ends_at = fields.period("starts_at", "ends_at") or (fields.moment("starts_at"), None)
    given = fields.pick("fabric", "switch", "host", "note")
    return validated(MaintenanceWindowSpec, given | {"starts_at": starts_at, "ends_at": ends_at})
