"""The history of who changed what."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple

from pydantic import Field, field_validator

from rackweave.domain.common.pages import Page
from rackweave.domain.common.values import View

SYSTEM = "(system)"
"""The actor for what the server does by itself. No token can have this name."""

MOST_DEVICES = 1024
"""The most devices that one event lists."""

SUBJECT_COLUMNS = frozenset({"subject", "subject_id"})


@dataclass(frozen=True)
class EventFilter:
    columns: Mapping[str, frozenset[str]] = field(default_factory=dict)
    """For some columns, by name, the values of which an event must have one."""
    device_ids: frozenset[str] = frozenset()
    """An event that lists one of these devices passes the filter on the subject too."""
    not_by_tokens: frozenset[str] = frozenset()


class EventDevice(View):
    """A device that an event is about, with the name that it had then."""

    id: str
    name: str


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
    devices: list[EventDevice] = Field(
        default_factory=list,
        description=f"Up to {MOST_DEVICES} devices that it is about, besides its subject.",
    )

    @field_validator("devices", mode="before")
    @classmethod
    def _null_is_none_at_all(cls, stored: object) -> object:
        return stored or []


class EventPage(Page[Event]):
    """A page of events."""


class EncodedEvent(NamedTuple):
    """An event as JSON, so that it is encoded once however many streams send it."""

    id: int
    columns: dict[str, str | None]
    """The values that an `EventFilter` is compared with."""
    device_ids: frozenset[str]
    json: str

    def matches(self, only: EventFilter) -> bool:
        lists_device = not only.device_ids.isdisjoint(self.device_ids)
        return self.columns["actor_id"] not in only.not_by_tokens and all(
            self.columns[name] in values or (lists_device and name in SUBJECT_COLUMNS)
            for name, values in only.columns.items()
        )
