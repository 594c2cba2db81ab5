from typing import Annotated

from fastapi import Header, Query, Request

from rackweave.api import routing
from rackweave.api.call import Caller, InProject, OfOwner, Paging, errors, only
from rackweave.api.sse import EventResponse
from rackweave.control.common.pages import bounded
from rackweave.control.events import events
from rackweave.control.events.stream import EventStream
from rackweave.domain.errors import Code
from rackweave.domain.events import EventPage

router = routing.router("events")

Subject = Annotated[
    str | None,
    only("Only about the thing of this name or id, as the `subject` or among the `devices`."),
]
Action = Annotated[str | None, only("Only this action, such as `composition.ready`.")]
Actor = Annotated[
    str | None, only("Only by the person or the token of this id, or by all of this name.")
]

_HIGHEST_ID = 2**53 - 1


@router.get("/events", openapi_extra=errors(Code.NOT_FOUND))
async def list_events(
    call: Caller,
    paging: Paging,
    subject: Subject = None,
    action: Action = None,
    actor: Actor = None,
    project: InProject = None,
    owner: OfOwner = None,
) -> EventPage:
    """List who changed what. A member sees the events of their own projects' work."""
    return await call.read(
        bounded(events.page),
        paging,
        project=project,
        subject=subject,
        action=action,
        actor=actor,
        owner=owner,
    )


@router.get("/events/stream", response_class=EventResponse, openapi_extra=errors(Code.NOT_FOUND))
async def stream_events(
    request: Request,
    call: Caller,
    subject: Subject = None,
    action: Action = None,
    actor: Actor = None,
    project: InProject = None,
    owner: OfOwner = None,
    after: Annotated[
        int | None,
        Query(ge=0, le=_HIGHEST_ID, description="Resume after this `id`. 0: all that are kept."),
    ] = None,
    last: Annotated[
        int, Query(ge=0, le=10**9, description="Unless resuming, begin with so many past events.")
    ] = 0,
    wait: Annotated[
        float | None,
        Query(ge=0, le=3600, description="End after so many seconds, once past events are sent."),
    ] = None,
    last_event_id: Annotated[
        str | None,
        Header(alias="Last-Event-ID", pattern=r"^[0-9]{0,15}$", description="Overrides `after`."),
    ] = None,
) -> EventResponse:
    """Stream events in order, as server-sent events. Without `wait` the stream does not end.

    A message's `data` is an event as the list has it. Resume from the last `id` that you got, on
    any server, and none is lost or repeated. If events were lost anyway, a message of the type
    `missed` says why.
    """
    only_these = await call.read(
        events.make_filter,
        project=project,
        subject=subject,
        action=action,
        actor=actor,
        owner=owner,
    )
    stream = EventStream(request.app.state.broadcaster, call.who, only_these)
    batches = stream.batches(int(last_event_id) if last_event_id else after, last, wait)
    return EventResponse(await anext(batches), batches)
