"""What needs a person."""

from starlette.responses import Response

from rackweave.console.section import Section
from rackweave.console.visit import Visit
from rackweave.control import attention
from rackweave.domain.pages import Order

section = Section()


@section.get("/attention")
async def concerns(visit: Visit) -> Response:
    found = await visit.read(attention.page, visit.paging(order=Order.OLDEST))
    return await visit.page("attention.html", concerns=found)
