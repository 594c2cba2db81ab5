"""Tokens as the API shows them."""

from datetime import datetime, timedelta
from enum import StrEnum
from typing import Self

from pydantic import AwareDatetime, Field, model_validator

from rackweave.domain.common.pages import Page
from rackweave.domain.common.values import Input, Name, Reference, View
from rackweave.domain.errors import FieldProblem
from rackweave.domain.identity.access import Role
from rackweave.domain.identity.work import TokenWork


class TokenKind(StrEnum):
    """A `service` token belongs to a project, a host or the site. The others act as a person:
    a `personal` one is for their programs, and signing in makes a `login` or a `console` one.
    """

    SERVICE = "service"
    PERSONAL = "personal"
    LOGIN = "login"
    CONSOLE = "console"


SIGN_INS = (TokenKind.LOGIN, TokenKind.CONSOLE)
SIGN_IN_LIFE = timedelta(days=30)


class TokenSpec(Input):
    """A token to issue: with a `role` for a project, a host or the site, or else for a person."""

    name: Name = Field(description="The actor in the event history, unless it is a person's token.")
    role: Role | None = None
    user: Reference | None = Field(
        default=None, description="The person that it acts as, or `me`. It has no `role` then."
    )
    expires_at: AwareDatetime | None = Field(
        default=None,
        description="Default: never. A token that a person who is no admin makes lasts 90 days "
        "by default, and a year at most.",
    )
    project: Reference | None = Field(
        default=None, description="Required for a member. Limits a viewer to that project."
    )
    host: Reference | None = Field(default=None, description="Required for an agent.")
    fabric: Reference | None = Field(default=None, description="Settles an ambiguous `host`.")

    @model_validator(mode="after")
    def _scope_suits_the_role(self) -> Self:
        if self.user is not None:
            for field in ("role", "project", "host", "fabric"):
                if getattr(self, field) is not None:
                    raise FieldProblem("does not apply to a token that acts as a person", field)
            return self
        if self.role is None:
            raise FieldProblem("required, unless the token is for a `user`", "role")
        required = {Role.MEMBER: "project", Role.AGENT: "host"}.get(self.role)
        optional = {Role.VIEWER: "project", Role.AGENT: "fabric"}.get(self.role)
        for field in ("project", "host", "fabric"):
            given = getattr(self, field) is not None
            if field == required and not given:
                raise FieldProblem(f"required for the role {self.role}", field)
            if given and field not in (required, optional):
                raise FieldProblem(f"does not apply to the role {self.role}", field)
        return self


class Token(View):
    """An API token, without its secret."""

    id: str
    name: str
    kind: TokenKind = TokenKind.SERVICE
    user: str | None = Field(default=None, description="The person that it acts as.")
    role: Role
    project: str | None = Field(description="Null for a person's token, which has all of theirs.")
    host: str | None
    fabric: str | None
    created_by: str
    created_at: datetime
    expires_at: datetime | None = None
    last_used_at: datetime | None = Field(default=None, description="To within a minute.")
    revoked_at: datetime | None = Field(description="Also set once it has expired.")
    suspended_at: datetime | None = Field(
        default=None, description="Set by a restore. It is refused until an admin confirms it."
    )


class IssuedToken(Token):
    """A newly issued token, with its secret."""

    secret: str | None = Field(
        description="Shown this once and never stored, so null when a request is replayed."
    )


class RevokedToken(Token):
    """A revoked token, with the work that was cancelled and the work that it still holds."""

    cancelled: list[TokenWork] = Field(description="What it had queued, and its sweeps.")
    holds: list[TokenWork] = Field(
        description="Its compositions, running benchmarks and volumes, which are left as they are."
    )


class ConfirmedTokens(View):
    """The tokens that were suspended, and now work again."""

    confirmed: list[Token]


class TokenPage(Page[Token]):
    """A page of tokens."""
