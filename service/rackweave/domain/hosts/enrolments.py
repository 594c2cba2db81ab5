"""Enrolment tokens, which hosts trade for their agents' tokens."""

from datetime import datetime
from typing import Self

from pydantic import AwareDatetime, Field, model_validator

from rackweave.domain.common.pages import Page
from rackweave.domain.common.values import Flag, Input, Line, Reference, View
from rackweave.domain.errors import FieldProblem


class EnrolmentSpec(Input):
    """The hosts that may join with a new enrolment token, each of them once."""

    hosts: list[Reference] = Field(default_factory=list, max_length=1000)
    fabric: Reference | None = Field(
        default=None,
        description="The fabric that `hosts` are in. With no `hosts`, the token is for each of "
        "its hosts that has no agent's token, or for all of them with `replace`.",
    )
    replace: Flag = Field(
        default=False,
        description="Let a host join although it has an agent's token, which is then revoked.",
    )
    expires_at: AwareDatetime | None = Field(
        default=None, description="Default: in an hour. At most 7 days from now."
    )

    @model_validator(mode="after")
    def _names_its_hosts(self) -> Self:
        if not (self.hosts or self.fabric):
            raise FieldProblem("name the hosts that may join, or their fabric", "hosts")
        return self


class Enrolment(View):
    """An enrolment token, without its secret."""

    id: str
    waiting: list[str] = Field(description="The hosts that can still join with it.")
    joined: list[str] = Field(description="The hosts that have joined with it.")
    replace: bool
    created_by: str
    created_at: datetime
    expires_at: datetime


class IssuedEnrolment(Enrolment):
    """A new enrolment token, with its secret."""

    secret: str | None = Field(
        description="Shown this once and never stored, so null when a request is replayed."
    )


class EnrolmentPage(Page[Enrolment]):
    """A page of enrolment tokens."""


def is_name_of(given: str, host_id: str, host_name: str) -> bool:
    """Whether a machine that goes by `given`, perhaps with its domain, may be this host."""
    return given == host_id or host_name.lower() in (given.lower(), given.lower().split(".")[0])


class JoinRequest(Input):
    """An enrolment token to trade, and the host that is joining."""

    secret: Line
    host: Reference = Field(
        description="The host's name or id. A machine's own name, such as `ada.example.org`, "
        "also finds the host `ada`."
    )
