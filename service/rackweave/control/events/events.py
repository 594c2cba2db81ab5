"""Writing and reading the history of who changed what."""

from typing import Any, NamedTuple

from rackweave import store
from rackweave.control.common import lookup
from rackweave.control.notifications import messages
from rackweave.domain.common.ids import HasId, is_id
from rackweave.domain.common.pages import PageRequest
from rackweave.domain.events import SYSTEM, EventFilter, EventPage
from rackweave.domain.identity.access import READERS, Principal
from rackweave.store.outbox import EVENTS, Outbox
from rackweave.store.transaction import Tx

_OF_PROJECTS = (
    *("composition.", "benchmark.", "job.", "sweep.", "volume."),
    *("device.expiring", "project.member_"),
)


class InProject(NamedTuple):
    """The subject of an event that a project may see, where no record has these fields."""

    id: str
    name: str
    project_id: str | None
    owner: str | None = None


def record(
    outbox: Outbox, who: Principal | None, action: str, subject: HasId, message: str, **data: Any
) -> None:
    """Add an event to the history, wake whoever waits on its subject, and notify its owner.

    Events about a project's work and its members are visible to those members.
    """
    is_project_work = action.startswith(_OF_PROJECTS)
    outbox.events.append(
        {
            "time": outbox.now,
            "actor": who.name if who else SYSTEM,
            "actor_id": (who and who.credential.token_id) or None,
            "action": action,
            "subject": getattr(subject, "name", subject.id),
            "subject_id": subject.id,
            "project_id": getattr(subject, "project_id", None) if is_project_work else None,
            "owner": getattr(subject, "owner", None) if is_project_work else None,
            "message": message,
            "data": data,
        }
    )
    messages.for_event(outbox, who, action, subject, message, data)
    outbox.announce(subject.id)
    outbox.announce(EVENTS)


def page(tx: Tx, who: Principal, request: PageRequest, /, **filters: str | None) -> EventPage:
    return store.events.page(tx, request, make_filter(tx, who, **filters))


def make_filter(
    tx: Tx,
    who: Principal,
    *,
    project: str | None = None,
    subject: str | None = None,
    action: str | None = None,
    actor: str | None = None,
    owner: str | None = None,
) -> EventFilter:
    """Build the filter for the events that the caller asks for and may see."""
    who.require(*READERS)
    wanted = {
        "subject_id" if subject and is_id(subject) else "subject": subject,
        "action": action,
        "actor": actor,
        "owner": lookup.owner(tx, who, owner),
    }
    only = {column: frozenset([value]) for column, value in wanted.items() if value is not None}
    scope = lookup.scope(tx, who, project)
    return only if scope is None else only | {"project_id": scope}
