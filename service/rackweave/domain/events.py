"""The history of who changed what."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any, NamedTuple

from pydantic import Field

from rackweave.domain.common.pages import Page
from rackweave.domain.common.values import View

SYSTEM = "(system)"
"""The actor for what the server does by itself. No token can have this name."""

EventFilter = Mapping[str, frozenset[str]]
"""For some columns, by name, the values of which an event must have one."""


class Event(View):
    """One change, written in the same transaction as the change itself."""

    id: int
    time: datetime
    actor: str = Field(description=f"A person's or a token's name, or `{SYSTEM}`.")
    actor_id: str | None = Field(description="The id of the token that was used.")
    action: str = Field(description="Such as `composition.ready`. New actions may appear.")
    subject: str = Field(description="The name of what changed.")
    subject_id: str
    project: str | None
    owner: str | None = Field(default=None, description="The person whose work it is about.")
    message: str
    data: dict[str, Any]


class EventPage(Page[Event]):
    """A page of events."""


class EncodedEvent(NamedTuple):
    """An event as JSON, so that it is encoded once however many streams send it."""

    id: int
    columns: dict[str, str | None]
    """The values that an `EventFilter` is compared with."""
    json: str

    def matches(self, only: EventFilter) -> bool:
        return all(self.columns[name] in values for name, values in only.items())
