"""A trial runs the drivers' conformance checks on spare parts of a real fabric."""

from datetime import datetime, timedelta
from enum import StrEnum
from typing import Annotated

from pydantic import Field

from rackweave.domain.common.pages import Page
from rackweave.domain.common.values import Flag, Input, Reference, View

LONGEST_TRIAL = timedelta(hours=4)
"""After this a trial begins no further step, and puts its parts back."""


class TrialState(StrEnum):
    RUNNING = "running"
    STOPPING = "stopping"
    PASSED = "passed"
    FAILED = "failed"
    CANCELLED = "cancelled"

    @property
    def settled(self) -> bool:
        return self not in (TrialState.RUNNING, TrialState.STOPPING)


class TrialOutcome(StrEnum):
    PENDING = "pending"
    PASSED = "passed"
    FAILED = "failed"
    NOT_TRIED = "not_tried"


class TrialSpec(Input):
    """The spare parts to try a fabric on, and what may be done to them."""

    host: Reference = Field(description="A free host.")
    devices: Annotated[list[Reference], Field(min_length=1, max_length=16)] = Field(
        description="Free devices or held drives. Three GPUs and a drive allow the most checks."
    )
    erase: Annotated[list[Reference], Field(max_length=16)] = Field(
        default_factory=list, description="The drives among `devices` whose data may be destroyed."
    )
    allow_power_cycle: Flag = Field(default=False, description="The host may be switched off.")
    ignore_agent: Flag = Field(
        default=False,
        description="Move devices without asking the host's agent. That can crash the host.",
    )


class TrialStep(View):
    """How long one kind of step took, by the server's clock."""

    action: str = Field(description="Such as `observe`, `attach`, `release` or `erase`.")
    count: int
    median_seconds: float
    longest_seconds: float


class TrialCheck(View):
    """One check of the conformance suite."""

    name: str
    title: str
    capability: str | None = Field(default=None, description="What it proves the fabric can do.")
    outcome: TrialOutcome = TrialOutcome.PENDING
    message: str | None = Field(default=None, description="Why it failed, or was not tried.")
    attempts: int = 0
    seconds: float | None = Field(default=None, description="The time of its steps together.")


class Trial(View):
    """A trial and its report, which fills in as the trial goes on."""

    id: str
    fabric: str
    fabric_id: str
    host: str
    devices: list[str]
    erase: list[str]
    allow_power_cycle: bool
    ignore_agent: bool
    state: TrialState = Field(description="It is `stopping` while it puts its parts back early.")
    reason: str | None = Field(description="What it is waiting for, or why it did not pass.")
    simulated: bool = Field(description="The fabric is simulated, and so are the times.")
    capabilities: dict[str, TrialOutcome] = Field(
        description="The outcome for each of `hot_plug`, `power`, `p2p` and `erase`."
    )
    checks: list[TrialCheck]
    steps: list[TrialStep]
    warnings: list[str] = Field(description="What the host's agent found, and drives now held.")
    created_by: str
    created_at: datetime
    ended_at: datetime | None

    @property
    def settled(self) -> bool:
        return self.state.settled


class TrialPage(Page[Trial]):
    """A page of trials."""
