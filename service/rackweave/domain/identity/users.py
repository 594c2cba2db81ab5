"""People, and the projects that they are in."""

import re
from datetime import datetime
from typing import Annotated, Self

from pydantic import AfterValidator, Field, model_validator

from rackweave.domain.common.ids import is_id
from rackweave.domain.common.pages import Page
from rackweave.domain.common.values import Flag, Input, Reference, View
from rackweave.domain.errors import FieldProblem
from rackweave.domain.identity.access import ProjectRole
from rackweave.domain.identity.work import TokenWork
from rackweave.domain.logins import names

ME = "me"
"""Stands for the caller wherever a request names a person."""

MOST_PROJECTS = 200
_USER_NAME = r"^[A-Za-z0-9][A-Za-z0-9._'+@-]*$"
_EMAIL = r"^[A-Za-z0-9_][A-Za-z0-9._'+=-]*@[A-Za-z0-9]([A-Za-z0-9.-]*[A-Za-z0-9])?$"


def is_email(text: str) -> bool:
    return re.fullmatch(_EMAIL, text) is not None


def _check_user_name(name: str) -> str:
    if not re.fullmatch(_USER_NAME, name):
        raise ValueError(f"{name!a}: use an e-mail address, or letters, digits, '.', '_' and '-'")
    if name.lower() == ME or is_id(name.lower()):
        raise ValueError(f"a person's name must not be '{ME}', or have the form of an id")
    return name.lower()


def _check_email(address: str) -> str:
    if not is_email(address):
        raise ValueError(f"{address!a} is not an e-mail address")
    return address


UserName = Annotated[
    str,
    Field(min_length=1, max_length=254, json_schema_extra={"pattern": _USER_NAME}),
    AfterValidator(_check_user_name),
]
Email = Annotated[
    str, Field(max_length=254, json_schema_extra={"pattern": _EMAIL}), AfterValidator(_check_email)
]


def _check_account(name: str) -> str:
    if not re.fullmatch(names.ACCOUNT, name):
        raise ValueError(f"{name!a}: use up to 128 letters, digits, '.', '_', '@' and '-'")
    return name


DirectoryAccount = Annotated[
    str,
    Field(max_length=128, json_schema_extra={"pattern": names.ACCOUNT}),
    AfterValidator(_check_account),
]


class MemberSpec(Input):
    """A person's role in a project. A lead also manages its members and their work."""

    role: ProjectRole = ProjectRole.MEMBER


class UserProjectSpec(MemberSpec):
    """A project to put a person in."""

    project: Reference


UserProjects = Annotated[list[UserProjectSpec], Field(max_length=MOST_PROJECTS)]


class UserSpec(Input):
    """A person to add."""

    name: UserName = Field(description="May be an e-mail address. It is kept in lower case.")
    email: Email | None = Field(default=None, description="Default: the name, if that is one.")
    admin: Flag = False
    projects: UserProjects = Field(default_factory=list)


class UserUpdate(Input):
    """Changes to a person. Omitted fields are unchanged."""

    email: Email | None = Field(default=None, description="Null takes it away.")
    admin: Flag | None = None
    projects: UserProjects | None = Field(default=None, description="The whole new list.")
    directory_account: DirectoryAccount | None = Field(
        default=None,
        description="Their account on the hosts that use the site's own directory. Null takes it "
        "away.",
    )


class UserProject(View):
    """A project that a person is in."""

    project: str
    role: ProjectRole
    from_provider: bool = Field(description="Whether a group at the identity provider gave it.")


class User(View):
    """A person who can sign in and own work."""

    id: str
    name: str
    email: str | None = Field(description="Shown only to the person and to admins.")
    directory_account: str | None = Field(
        default=None, description="Their account on the hosts that use the site's own directory."
    )
    admin: bool
    projects: list[UserProject] = Field(description="Only those that the caller may see.")
    created_at: datetime
    disabled_at: datetime | None
    suspended_at: datetime | None = Field(
        default=None, description="Set by a restore. They cannot sign in until they are enabled."
    )
    provider: str | None = Field(
        default=None, description="The identity provider that they sign in through."
    )
    sign_in_by: datetime | None = Field(
        default=None,
        description="From then on their tokens are refused, until they sign in through the "
        "provider again. Null if its groups give them nothing.",
    )


class UserPage(Page[User]):
    """A page of people."""


class UserWork(View):
    """A person, with the work that a change to their access cancelled, and what they still hold."""

    user: User
    cancelled: list[TokenWork] = Field(description="What they had queued, and their sweeps.")
    holds: list[TokenWork] = Field(
        description="Their compositions, running benchmarks, volumes and kept drives."
    )


class HandoverSpec(Input):
    """Work to give to another person, or to its project as a whole."""

    to: Reference | None = Field(default=None, description="A member of the work's projects.")
    to_project: Flag = Field(default=False, description="Let every member change it instead.")
    work: Annotated[list[Reference], Field(min_length=1, max_length=1000)] | None = Field(
        default=None, description="Names or ids. Default: all that the caller may change."
    )

    @model_validator(mode="after")
    def _has_one_receiver(self) -> Self:
        if (self.to is None) != self.to_project:
            raise FieldProblem("give either this or to_project", "to")
        return self


class Handover(View):
    """Work that has a new owner."""

    owner: str | None = Field(description="Null if the work is now its project's.")
    work: list[TokenWork]
