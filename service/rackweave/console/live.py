"""The events that tell an open page to look again."""

from starlette.responses import Response

from rackweave.api.sse import EventResponse
from rackweave.console.section import Section
from rackweave.console.visit import Visit
from rackweave.control import events
from rackweave.control.event_stream import Stream

_SECONDS = 60
"""The browser then connects again, which it can only if its session still holds."""

section = Section()


@section.get("/live")
async def follow(visit: Visit) -> Response:
    every = await visit.read(events.select, project=None, subject=None, action=None, actor=None)
    batches = Stream(visit.request.app.state.feed, visit.who, every).batches(None, 0, _SECONDS)
    return EventResponse(await anext(batches), batches)
