from typing import Annotated

from rackweave.api import gate
from rackweave.api.call import Caller, InProject, Paging, errors, only
from rackweave.control import events
from rackweave.domain.errors import Code
from rackweave.domain.events import EventPage

router = gate.router("events")


@router.get("/events", openapi_extra=errors(Code.NOT_FOUND))
async def list_events(
    call: Caller,
    paging: Paging,
    subject: Annotated[str | None, only("Only about the thing of this name or id.")] = None,
    action: Annotated[str | None, only("Only this action, such as `composition.ready`.")] = None,
    actor: Annotated[str | None, only("Only by the token of this name.")] = None,
    project: InProject = None,
) -> EventPage:
    """List who changed what. A member sees the events of their own project's work."""
    return await call.read(
        events.page, paging, project=project, subject=subject, action=action, actor=actor
    )
