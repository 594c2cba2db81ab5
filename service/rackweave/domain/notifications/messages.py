"""A message as it waits in the outbox, and the record of its delivery."""

from datetime import datetime
from enum import StrEnum
from typing import Literal

from pydantic import Field

from rackweave.domain.common.ids import new_id
from rackweave.domain.common.pages import Page
from rackweave.domain.common.values import View
from rackweave.domain.notifications.kinds import NotificationKind
from rackweave.domain.operations.attention import Concern


class Message(View):
    """What to tell. It is stored, so a field that is added later needs a default."""

    id: str = Field(default_factory=lambda: new_id("msg"))
    kind: NotificationKind | Literal["test"]
    time: datetime
    title: str
    text: str
    advice: str
    """What `command` is for, such as "To keep it"."""
    command: str
    page: str
    """The path of the console's page about it."""
    subject: str | None = None
    subject_id: str | None = None
    project: str | None = None
    project_id: str | None = None
    """None for a message to the admins."""
    owner: str | None = None
    deadline: datetime | None = None
    concerns: list[Concern] = Field(default_factory=list)
    """The worst of the new items of `attention`, of which there are `concern_count`."""
    concern_count: int = 0

    notice: str | None = None
    """For a last warning of a release, its key in the composition's `notices`."""
    drive_ids: list[str] = Field(default_factory=list)
    """The kept drives that are warned of. The warning holds while one of them is still due."""
    repeat_key: str | None = None
    """The message is dropped if another with this key was written shortly before."""


class DeliveryState(StrEnum):
    PENDING = "pending"
    SENT = "sent"
    WITHDRAWN = "withdrawn"
    FAILED = "failed"


class Delivery(View):
    """One message on its way to one recipient."""

    id: int
    kind: str = Field(description="Such as `expiring`. New kinds may appear.")
    title: str
    user: str | None = Field(description="The person that a mail is for.")
    state: DeliveryState
    reason: str | None = Field(description="Why its last attempt failed, or why it was withdrawn.")
    attempts: int
    created_at: datetime
    due_at: datetime | None = Field(description="When it will next be tried.")
    ended_at: datetime | None


class DeliveryPage(Page[Delivery]):
    """A page of deliveries."""
