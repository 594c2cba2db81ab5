"""Roles, and what the caller of a request may see and change."""

from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import Protocol

from rackweave.domain.errors import Code, Refusal
from rackweave.domain.events import SYSTEM

FIRST_ADMIN = "admin"
DEFAULT_PROJECT = "default"
STORAGE_PROJECT = "(storage)"
"""The project that holds the hosts and drives that serve volumes. Its name is reserved."""


class Role(StrEnum):
    ADMIN = "admin"
    MEMBER = "member"
    VIEWER = "viewer"
    AGENT = "agent"


READERS = (Role.ADMIN, Role.MEMBER, Role.VIEWER)
WRITERS = (Role.ADMIN, Role.MEMBER)


Scope = frozenset[str] | None
"""The ids of the projects that a query is limited to. None stands for all projects."""


class ProjectRole(StrEnum):
    MEMBER = "member"
    LEAD = "lead"


@dataclass(frozen=True)
class Membership:
    """An account's place in a project."""

    project_id: str
    project: str
    role: ProjectRole = ProjectRole.MEMBER
    from_provider: bool = False
    """Whether a group at the identity provider gave it. The next sign-in may then take it away."""


class Owned(Protocol):
    """A piece of work, such as a composition or a volume."""

    @property
    def project_id(self) -> str: ...

    @property
    def owner(self) -> str | None:
        """The name of the person whose it is. None if it is the whole project's."""


@dataclass(frozen=True)
class Credential:
    """What a caller presented: a token, or a console session that was opened with that token."""

    token_id: str
    session_digest: str | None = None


NO_CREDENTIAL = Credential(token_id="")
"""For what the server does by itself, or on behalf of a person who is not making a request."""


@dataclass(frozen=True)
class Principal:
    """The account that is acting, and the credential that proved it.

    Permissions and ownership go by the account. Rate limits, idempotency keys and revocation go
    by the credential.
    """

    account_id: str
    name: str
    role: Role
    credential: Credential
    is_person: bool = False
    memberships: tuple[Membership, ...] = ()
    host_id: str | None = None

    @property
    def as_owner(self) -> str | None:
        """The `owner` of the work that this caller asks for. A program's work is its project's."""
        return self.name if self.is_person else None

    @cached_property
    def scope(self) -> Scope:
        """The projects whose work the caller may see."""
        if self.role is Role.ADMIN or not (self.is_person or self.memberships):
            return None
        return frozenset(membership.project_id for membership in self.memberships)

    def require(self, *roles: Role) -> None:
        if self.role not in roles:
            caller = self.name if self.is_person else f"token '{self.name}'"
            raise Refusal(
                Code.FORBIDDEN,
                f"this needs the role {' or '.join(roles)}; {caller} has {self.role}",
            )
        # A whole university may be able to sign in, which must not be enough to see the site.
        if self.scope == frozenset():
            detail = (
                f"{self.name} is in no project yet; ask an admin or a project's lead to add you"
            )
            raise Refusal(Code.FORBIDDEN, detail)

    def sees(self, project_id: str | None) -> bool:
        return self.scope is None or project_id in self.scope

    def leads(self, project_id: str | None) -> bool:
        """Whether the caller is an admin, or may manage the project's members and their work."""
        led = [each.project_id for each in self.memberships if each.role is ProjectRole.LEAD]
        return self.role is Role.ADMIN or project_id in led

    def may_change(self, project_id: str | None, owner: str | None) -> bool:
        """Whether the caller may change work of this project that has this owner."""
        if self.role not in WRITERS or not self.sees(project_id):
            return False
        return owner in (None, self.as_owner) or self.leads(project_id)

    def require_owner_or_lead(self, work: Owned, name: str) -> None:
        if not self.may_change(work.project_id, work.owner):
            raise belongs_to_another(name, work.owner)

    def sees_all_that(self, other: "Principal") -> bool:
        """Whether this principal may see everything that `other` may."""
        return self.scope is None or (other.scope is not None and other.scope <= self.scope)


def belongs_to_another(name: str, owner: str | None) -> Refusal:
    detail = f"{name} belongs to {owner}; only they or a lead of its project may do this"
    return Refusal(Code.FORBIDDEN, detail)


THE_SERVER = Principal("", SYSTEM, Role.ADMIN, NO_CREDENTIAL)
"""Acts when the server runs a use case by itself, to cancel the work of someone who has left."""
