"""What all jobs have in common. A job is anything that runs on a composition's nodes."""

from datetime import datetime
from enum import StrEnum
from typing import Annotated

from pydantic import Field

from rackweave.domain.common.pages import Page
from rackweave.domain.common.values import View, whole

LONGEST_TIMEOUT_SECONDS = 30 * 86_400
Timeout = Annotated[int, whole(1, LONGEST_TIMEOUT_SECONDS)]


class JobKind(StrEnum):
    """The kinds of job. Messages and events use these names, as in `benchmark.queued`."""

    BENCHMARK = "benchmark"
    USER = "job"
    """An attempt at a user's own job."""


class Cause(StrEnum):
    DOES_NOT_FIT = "does_not_fit"
    TIMED_OUT = "timed_out"
    AGENT_LOST = "agent_lost"
    ERROR = "error"
    LEASE_ENDED = "lease_ended"
    DEVICE_FAILED = "device_failed"


class LogLine(View):
    """A line that a run printed."""

    number: int = Field(description="From 1.")
    time: datetime = Field(description="When the server received it.")
    text: str


class LogPage(Page[LogLine]):
    """A page of log lines."""

    purged_at: datetime | None = Field(
        default=None, description="When the log was deleted for its age, if it was."
    )
