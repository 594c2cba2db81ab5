"""The events that tell an open page to look again."""

from contextlib import ExitStack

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
    state, most = visit.request.app.state, visit.service.settings.waiting_requests
    with ExitStack() as place:
        place.enter_context(state.rate_limit.waiting(visit.who.token_id, most))
        batches = Stream(state.feed, visit.who, every).batches(None, 0, _SECONDS)
        response = EventResponse(await anext(batches), batches)
        response.held.push(place.pop_all())
    return response
