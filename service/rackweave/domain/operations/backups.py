"""What the API says of backups. It never gives one out, since a backup holds secrets."""

from datetime import datetime

from pydantic import Field

from rackweave.domain.common.pages import Page
from rackweave.domain.common.values import View


class BackupAttempt(View):
    """How one run of `rackweave backup` ended."""

    id: str
    machine: str = Field(description="The name of the machine that it ran on.")
    file: str = Field(description="The file on that machine. It may have been deleted since.")
    size_bytes: int | None
    error: str | None = Field(description="Why it failed. Null if the backup was made.")
    by_timer: bool = Field(description="Whether it was run with `--next-in`.")
    overdue_at: datetime | None = Field(description="When the timer's next backup counts as late.")
    ended_at: datetime


class BackupAttemptPage(Page[BackupAttempt]):
    """A page of attempts to back the site up."""
