"""The list of problems that need a person's attention."""

from starlette.responses import Response

from rackweave.console.page_context import PageContext
from rackweave.console.section import Section
from rackweave.control.operations import attention
from rackweave.domain.common.pages import Order

section = Section()


@section.get("/attention")
async def concerns(ctx: PageContext) -> Response:
    found = await ctx.read(attention.page, ctx.paging(order=Order.OLDEST))
    return await ctx.page("attention.html", concerns=found)
