"""The requests that wait."""

from starlette.responses import Response

from rackweave.console.section import Section
from rackweave.console.visit import Visit
from rackweave.control import waiting_list
from rackweave.domain.pages import Order

section = Section()


@section.get("/queue")
async def queue(visit: Visit) -> Response:
    waiting = await visit.read(waiting_list.page, visit.paging(order=Order.OLDEST))
    return await visit.page("queue.html", waiting=waiting)
