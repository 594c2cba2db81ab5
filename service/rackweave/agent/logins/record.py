"""The agent's record of whom it has admitted, which outlasts a restart and a reboot.

An entry is saved before the host is changed, so the agent can always undo what it began.
"""

from pathlib import Path
from typing import Self

from pydantic import BaseModel, Field

from rackweave.common.durable import replacing

LOWEST_UID = 1000
"""Accounts below this are the system's. They are never admitted, and so never signalled."""


class LoginError(Exception):
    """Something could not be done for a login. The message goes to the composition's people."""


class Admission(BaseModel):
    """One person's account on this host, for one composition."""

    user: str
    directory_account: str | None
    """The name that the server gave. None if the agent made the account."""
    account: str
    uid: int = Field(ge=LOWEST_UID)
    keys: list[str] = []
    has_ended: bool = False
    """Their processes are gone. Their files stay until the release, in case they come back."""

    @property
    def is_ours(self) -> bool:
        return self.directory_account is None


class Record(BaseModel):
    composition_id: str | None = None
    """None if nothing of any login is on the host."""
    admissions: list[Admission] = []
    scratch_drive: str | None = None
    """The identity of the drive that was last mounted."""

    @classmethod
    def load(cls, path: Path) -> Self:
        return cls.model_validate_json(path.read_bytes()) if path.exists() else cls()

    def save(self, path: Path) -> None:
        if self != self.load(path):
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with replacing(path) as file:
                file.write(self.model_dump_json().encode())
