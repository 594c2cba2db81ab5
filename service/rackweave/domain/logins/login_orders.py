"""The messages by which the server tells a host whom to admit, and the host says what it did.

Orders are the whole wanted state, so they are safe to repeat and a restart loses nothing.
"""

from datetime import datetime
from enum import StrEnum
from typing import Annotated

from pydantic import Field

from rackweave.domain.common.values import Input, Line, View
from rackweave.domain.logins import names
from rackweave.domain.logins.logins import MOST_SHARES
from rackweave.domain.logins.ssh_keys import PublicKey

AccountName = Annotated[str, Field(pattern=names.ACCOUNT)]
Address = Annotated[str, Field(pattern=names.ADDRESS)]
Problem = Annotated[str, Field(max_length=1000)]


class LoginMode(StrEnum):
    """What a host's admin has allowed."""

    OFF = "off"
    KEYS = "keys"
    """The agent makes an account for each person, which admits their keys."""
    DIRECTORY = "directory"
    """People have accounts in the site's directory, and the agent says which may log in."""


class LoginPerson(View):
    """A person who may log in."""

    id: str
    name: str
    keys: list[PublicKey]
    directory_account: AccountName | None


class ScratchDrive(View):
    """A pooled drive that the composition has, and is keeping."""

    identity: str
    may_mount: bool = Field(description="Whether all that can be on it is the project's own.")
    may_format: bool = Field(description="Whether it was blank when the composition got it.")


class ReleaseWarning(View):
    """A warning that the composition will be released, for the terminals of its people."""

    id: str = Field(description="Differs for each warning, so that each is shown once.")
    cause: str = Field(description="`lease` or `idle`.")
    release_at: datetime


class LoginGrant(View):
    """All that a composition's people are to have on a host."""

    composition: str
    project: str
    project_id: str
    people: list[LoginPerson]
    until: datetime | None = Field(description="When logins stop, even with no further orders.")
    warnings: list[ReleaseWarning]
    scratch: list[ScratchDrive] = Field(description="The drives of which one is to be mounted.")


class LoginOrders(View):
    """Who may log in to a host."""

    id: str = Field(description="A digest of the rest.")
    is_on_hold: bool = Field(
        default=False, description="The server's records may be wrong, so change nothing."
    )
    composition_id: str | None = None
    generation: int = Field(default=0, description="Goes up with each resize, and at the release.")
    grant: LoginGrant | None = Field(
        default=None, description="Null to end all logins, and remove what they left."
    )


class SshServer(Input):
    """Where a host's sshd is reached, and how it proves itself."""

    address: Address
    port: int = Field(ge=1, le=65_535)
    host_keys: list[PublicKey] = Field(min_length=1, max_length=16)


class LoginAccount(Input):
    """The account that a host has admitted a person to, or why it has not."""

    user: Line
    account: AccountName | None = None
    problem: Problem | None = None


class LoginReport(Input):
    """How a host's logins stand. The server stores the latest, so a new field needs a default."""

    mode: LoginMode
    ssh: SshServer | None = None
    ssh_problem: Problem | None = Field(default=None, description="Why there is no `ssh`.")
    orders_id: Line | None = Field(default=None, description="The orders that this answers.")
    composition_id: Line | None = Field(default=None, description="As in those orders.")
    generation: int = Field(default=0, ge=0, description="As in those orders.")
    is_clean: bool = Field(description="No account, process, file or mount of a login is left.")
    accounts: list[LoginAccount] = Field(default_factory=list, max_length=MOST_SHARES + 1)
    scratch_drive: Line | None = Field(default=None, description="The mounted drive's identity.")
    scratch_problem: Problem | None = None
    problem: Problem | None = Field(default=None, description="What else could not be done.")

    @property
    def is_unused(self) -> bool:
        """Whether the host takes no logins, and has nothing left from when it did."""
        return self.mode is LoginMode.OFF and self.is_clean
