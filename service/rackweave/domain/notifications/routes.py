"""Notification routes, which say where messages go, and each person's choice of mail."""

from datetime import datetime
from enum import StrEnum
from typing import Annotated, Self

from pydantic import Field, model_validator

from rackweave.domain.common.pages import Page
from rackweave.domain.common.values import Flag, Input, Name, Reference, View
from rackweave.domain.errors import FieldProblem
from rackweave.domain.identity.users import Email
from rackweave.domain.notifications.kinds import NotificationKind, RouteType

Kinds = Annotated[list[NotificationKind], Field(max_length=100)]
Secret = Annotated[str, Field(min_length=1, max_length=2048)]

_OR_REFERENCE = "Or a reference on the server, `env:NAME` or `file:/PATH`."


class RouteState(StrEnum):
    OK = "ok"
    FAILING = "failing"
    DISABLED = "disabled"


class NotificationRouteSpec(Input):
    """A place to send notifications to."""

    name: Name
    type: RouteType
    url: Secret = Field(repr=False, description=f"It is never shown again. {_OR_REFERENCE}")
    secret: Secret | None = Field(
        default=None,
        repr=False,
        description=f"A webhook's signing secret, `whsec_...`. {_OR_REFERENCE} Default: a new one.",
    )
    project: Reference | None = Field(
        default=None, description="The project that Slack or a webhook serves. Default: the admins."
    )
    muted: Kinds = Field(default_factory=list, description="The kinds that it does not carry.")
    enabled: Flag = True

    @model_validator(mode="after")
    def _mail_serves_everyone(self) -> Self:
        if self.type is RouteType.EMAIL and self.project is not None:
            raise FieldProblem("an e-mail route mails the owners in every project", "project")
        return self


class NotificationRouteUpdate(Input):
    """Changes to a route. Omitted fields are unchanged."""

    url: Secret | None = Field(default=None, repr=False, description=_OR_REFERENCE)
    secret: Secret | None = Field(default=None, repr=False, description=_OR_REFERENCE)
    muted: Kinds | None = Field(default=None, description="The whole new list.")
    enabled: Flag | None = Field(default=None, description="False also drops what is pending.")


class NotificationRoute(View):
    """A place that notifications are sent to. Its URL is never shown."""

    id: str
    name: str
    type: RouteType
    project: str | None = Field(description="Null for e-mail, and for a route to the admins.")
    url_reference: str | None = Field(description="Where the server reads the URL, if it does.")
    muted: list[NotificationKind]
    enabled: bool
    state: RouteState
    error: str | None = Field(description="Why it is failing.")
    failing_since: datetime | None
    last_sent_at: datetime | None
    pending: int = Field(description="How many messages wait to be sent.")
    created_by: str
    created_at: datetime
    updated_at: datetime


class NewNotificationRoute(NotificationRoute):
    """A route that has just been added."""

    secret: str | None = Field(
        description="The signing secret that was made for a webhook. Only this reply has it."
    )


class NotificationRoutePage(Page[NotificationRoute]):
    """A page of notification routes."""


class RouteTestSpec(Input):
    """A test message to send."""

    to: Email | None = Field(default=None, description="For e-mail. Default: your own address.")


class RouteTest(View):
    """The outcome of sending a test message."""

    delivered: bool = Field(description="Whether the mail server or the receiver accepted it.")
    error: str | None


class MailSettingsUpdate(Input):
    """Kinds of mail to turn off or on. The other kinds are unchanged."""

    mute: Kinds = Field(default_factory=list)
    unmute: Kinds = Field(default_factory=list)

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if both := set(self.mute) & set(self.unmute):
            raise FieldProblem(f"{min(both)} is also in mute", "unmute")
        return self


class MailSettings(View):
    """Which mail a person gets."""

    user: str
    email: str | None
    muted: list[NotificationKind]
    site_sends_mail: bool = Field(description="Whether an admin has set up an e-mail route.")
