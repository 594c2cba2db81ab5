"""The queue of compositions that wait for devices."""

from starlette.responses import Response

from rackweave.console.page_context import PageContext
from rackweave.console.section import Section
from rackweave.control.scheduling import queue_listing
from rackweave.domain.common.pages import Order

section = Section()


@section.get("/queue")
async def queue(ctx: PageContext) -> Response:
    paging, project = ctx.paging(order=Order.OLDEST), ctx.fields.text("project")
    waiting = await ctx.read_page(queue_listing.page, paging, ctx.owner, project)
    return await ctx.page("queue.html", waiting=waiting)
