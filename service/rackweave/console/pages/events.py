"""Who changed what."""

from starlette.responses import Response

from rackweave.console.section import Section
from rackweave.console.visit import Visit
from rackweave.control import events
from rackweave.domain.errors import Code, Refusal
from rackweave.domain.events import EventPage

_FILTERS = ("subject", "action", "actor", "project")

section = Section()


@section.get("/events")
async def history(visit: Visit) -> Response:
    filters = {name: visit.fields.text(name) for name in _FILTERS}
    try:
        found = await visit.read(events.page, visit.paging(), **filters)
    except Refusal as refusal:
        if refusal.code is not Code.NOT_FOUND:
            raise
        visit.refusal, found = refusal, EventPage(items=[], next_cursor=None)
    return await visit.page("events.html", events=found, is_filtered=any(filters.values()))
