"""The event history: who changed what."""

from starlette.responses import Response

from rackweave.console.page_context import PageContext
from rackweave.console.section import Section
from rackweave.control.events import events
from rackweave.domain.errors import Code, Refusal
from rackweave.domain.events import EventPage

section = Section()


@section.get("/events")
async def history(ctx: PageContext) -> Response:
    filters = {name: ctx.fields.text(name) for name in ("subject", "action", "actor", "project")}
    filters["owner"] = ctx.owner
    try:
        found = await ctx.read(events.page, ctx.paging(), **filters)
    except Refusal as refusal:
        if refusal.code is not Code.NOT_FOUND:
            raise
        ctx.refusal, found = refusal, EventPage(items=[], next_cursor=None)
    tokens = {event.actor_id for event in found.items if event.actor_id}
    return await ctx.page(
        "events.html",
        events=found,
        people=await ctx.read(events.people_of_tokens, tokens),
        is_filtered=any(filters.values()),
    )
