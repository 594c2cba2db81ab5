"""The first page."""

from starlette.responses import Response

from rackweave.console.section import Section
from rackweave.console.visit import Visit

section = Section()


@section.get("/")
async def fleet(visit: Visit) -> Response:
    return await visit.page("fleet.html")
