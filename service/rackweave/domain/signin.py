"""Signing in: what a provider says of a person, group mappings, and one-time codes and links."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Self

from pydantic import Field, model_validator

from rackweave.domain.common.pages import Page
from rackweave.domain.common.values import Input, Line, Name, Reference, View
from rackweave.domain.errors import FieldProblem
from rackweave.domain.identity.tokens import IssuedToken


@dataclass(frozen=True)
class Identity:
    """What the provider says of a person. Only `issuer` and `subject` identify them for good."""

    issuer: str
    subject: str
    email: str | None
    email_is_verified: bool
    username: str | None
    groups: list[str]


class MappedRole(StrEnum):
    MEMBER = "member"
    LEAD = "lead"
    ADMIN = "admin"


class GroupMappingSpec(Input):
    """A role to give to everyone who is in a group at the identity provider."""

    group: Line = Field(description="Exactly as the provider sends it.")
    role: MappedRole = MappedRole.MEMBER
    project: Reference | None = Field(default=None, description="Required, except for `admin`.")

    @model_validator(mode="after")
    def _project_suits_the_role(self) -> Self:
        if self.role is MappedRole.ADMIN and self.project is not None:
            raise FieldProblem("does not apply to the role admin", "project")
        if self.role is not MappedRole.ADMIN and self.project is None:
            raise FieldProblem(f"required for the role {self.role}", "project")
        return self


class GroupMapping(View):
    """A role that a group at the identity provider gives."""

    id: str
    group: str
    role: MappedRole
    project: str | None
    created_at: datetime


class GroupMappingPage(Page[GroupMapping]):
    """A page of group mappings."""


class CodeKind(StrEnum):
    INVITATION = "invitation"
    """A link from an admin."""
    OWN_LINK = "own_link"
    """A link that a person made in order to sign in on another device."""
    LOGIN_REQUEST = "login_request"
    """A `rackweave login`, which signs nobody in until a person has approved it."""


class Invitation(View):
    """A link that signs a person in once."""

    user: str
    expires_at: datetime
    secret_link: str | None = Field(
        description="Shown this once and never stored, so null when a request is replayed."
    )


class LoginRequestSpec(Input):
    """A request to sign in a machine that has no browser."""

    machine: Name = Field(description="Shown to the person who approves, and names the token.")


class LoginRequest(View):
    """The codes of a request to sign in. The fields are those of RFC 8628."""

    device_code: str = Field(description="The secret to ask for the token with.")
    user_code: str = Field(description="For the person to type at `verification_uri`.")
    verification_uri: str
    expires_in: int = Field(description="In seconds.")
    interval: float = Field(description="The seconds to wait between requests for the token.")


class LoginSecret(Input):
    """A secret that proves the right to start or to end a sign-in."""

    secret: Line


class LoginClaim(LoginSecret):
    """A `device_code`, or the part of an invitation's link after `#`, to trade for a token."""

    machine: Name = Field(description="Names the token.")


class LoginResult(View):
    """The answer to a request for the token of a sign-in."""

    token: IssuedToken | None = Field(description="Null while nobody has approved the request.")
