"""Writing and reading the history of who changed what."""

import re
from collections.abc import Collection, Iterable
from itertools import islice
from typing import Any, NamedTuple, Protocol

from rackweave import store
from rackweave.control.common import lookup
from rackweave.control.notifications import messages
from rackweave.domain.common.ids import HasId, is_id
from rackweave.domain.common.pages import PageRequest
from rackweave.domain.events import MOST_DEVICES, SYSTEM, EventFilter, EventPage
from rackweave.domain.identity.access import READERS, Principal
from rackweave.store.outbox import EVENTS, Outbox
from rackweave.store.records.compositions import CompositionRecord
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


class Named(HasId, Protocol):
    @property
    def name(self) -> str: ...


def record(
    outbox: Outbox,
    who: Principal | None,
    action: str,
    subject: HasId,
    message: str,
    involving: Iterable[Named] | None = None,
    /,
    **data: Any,
) -> None:
    """Add an event to the history, wake whoever waits on its subject, and notify its owner.

    Events about a project's work and its members are visible to those members. The event is also
    in the history of each device in `involving`. For a composition, those are by default the
    devices of its own that the message names.
    """
    if involving is None and isinstance(subject, CompositionRecord):
        involving = named_in(message, subject.devices)
    devices = [{"id": d.id, "name": d.name} for d in islice(involving or (), MOST_DEVICES)]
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
            "devices": devices or None,
        }
    )
    messages.for_event(outbox, who, action, subject, message, data)
    outbox.announce(subject.id)
    outbox.announce(EVENTS)


def named_in(message: str, devices: Iterable[Named]) -> list[Named]:
    """The devices whose whole names are in a message. `gpu1` is not in `gpu10` or `host.gpu1`."""
    return [
        device
        for device in devices
        if device.name in message
        and re.search(rf"(?<![\w.-]){re.escape(device.name)}(?![.-]?\w)", message)
    ]


def people_of_tokens(tx: Tx, who: Principal, token_ids: Collection[str]) -> dict[str, str]:
    """For each of these actors' tokens that is a person's, that person's id."""
    who.require(*READERS)
    return store.tokens.of_people(tx, token_ids)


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
    namesakes: frozenset[str] = frozenset()
    if actor and is_id(actor) and actor.startswith("acc_"):
        actor = lookup.any_user(tx, who, actor, "actor").name
        namesakes = store.tokens.of_programs_named(tx, actor)
    wanted = {
        "subject_id" if subject and is_id(subject) else "subject": subject,
        "action": action,
        "actor_id" if actor and is_id(actor) else "actor": actor,
        "owner": lookup.owner(tx, who, owner),
    }
    only = {column: frozenset([value]) for column, value in wanted.items() if value is not None}
    if (scope := lookup.scope(tx, who, project)) is not None:
        only["project_id"] = scope
    return EventFilter(only, _devices_meant(tx, subject) if subject else frozenset(), namesakes)


def _devices_meant(tx: Tx, subject: str) -> frozenset[str]:
    if is_id(subject):  # It is not looked up, since a deleted device keeps its history.
        return frozenset([subject] if subject.startswith("dev_") else [])
    return frozenset(device.id for device in store.devices.named(tx, subject))
