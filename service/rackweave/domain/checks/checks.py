"""The server's conclusions from a check, and requests for the server to check a GPU itself."""

from datetime import datetime
from enum import StrEnum
from typing import Annotated

from pydantic import Field

from rackweave.domain.checks.readings import GpuRates
from rackweave.domain.common.values import Input, View, whole

AWAITS_BURN_IN = "waiting for its burn-in"
"""The note on a GPU that is out of service for no other reason."""
CHECKS_PROJECT = "(checks)"
"""The project of the server's own checks. Nobody can create a project with such a name."""

BurnInSeconds = Annotated[int, whole(0, 7 * 86_400)]


class Verdict(StrEnum):
    """From best to worst."""

    PASSED = "passed"
    SLOW = "slow"
    INCONCLUSIVE = "inconclusive"
    FAULTY = "faulty"


class Outcome(GpuRates):
    verdict: Verdict
    findings: list[str] = Field(description="Each is worded to follow the GPU's name.")
    compared_with: list[str] = Field(default_factory=list)


class CheckedGpu(Outcome):
    """One GPU in a check's result."""

    device: str = Field(description="Its name. Several, if the host cannot tell them apart.")
    device_id: str | None = Field(description="Null if it is not known which device it is.")


class CheckReport(View):
    """What the server concluded from a check."""

    verdict: Verdict = Field(description="The worst of its GPUs' verdicts.")
    gpus: list[CheckedGpu] = Field(description="In the order of `gpu_readings`.")
    notes: list[str]


class LastCheck(Outcome):
    """The latest check of a GPU."""

    time: datetime
    benchmark_id: str | None
    simulated: bool = Field(default=False, description="If true, it says nothing of the device.")
    by_server: bool = Field(description="False if it ran on a project's own composition.")
    burn_in_seconds: int = 0


class PastRates(GpuRates):
    host_id: str


class CheckHistory(View):
    """The rates of a GPU's latest checks that passed, oldest first."""

    rates: list[PastRates] = Field(default_factory=list)


class CheckSpec(Input):
    """A request that the server check a GPU, as soon as that and a host are free."""

    burn_in_seconds: BurnInSeconds = Field(default=0, description="How long to keep it under load.")


class PendingCheck(View):
    """A check that the server is to run by itself."""

    burn_in_seconds: int = 0
    returns_to_service: bool = Field(default=False, description="The GPU does so if it is sound.")
    gives_way: bool = Field(default=False, description="It stops while any request is queued.")
    alone: bool = Field(default=False, description="A check together with other GPUs did not run.")
    composition_id: str | None = Field(default=None, description="Null until it has begun.")
