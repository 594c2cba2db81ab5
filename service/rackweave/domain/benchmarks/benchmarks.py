"""Benchmarks. A benchmark is a job that runs one of our workloads, and measures it."""

from datetime import datetime
from typing import Annotated, Any

from pydantic import Field

from rackweave.domain.benchmarks.baselines import Standing
from rackweave.domain.benchmarks.results import Measurement, Progress, VolumeUsed
from rackweave.domain.benchmarks.training import Basis
from rackweave.domain.benchmarks.workloads import Workload, WorkloadSpec
from rackweave.domain.checks.checks import CheckReport
from rackweave.domain.common.pages import Page
from rackweave.domain.common.values import Owner, Reference, View, whole
from rackweave.domain.compositions.compositions import Composition
from rackweave.domain.compositions.shapes import MOST_NODES
from rackweave.domain.jobs import Cause, Timeout
from rackweave.domain.states import BenchmarkState


class BenchmarkSpec(WorkloadSpec):
    """A benchmark to run on a composition."""

    composition: Reference
    node: Annotated[int, whole(0, MOST_NODES - 1)] | None = Field(
        default=None, description="Only this node, from 0. Default: all of them, as one job."
    )
    timeout_seconds: Timeout | None = Field(
        default=None,
        description="Counted from the start of the run. Default: an hour beyond any burn-in, or a "
        "day in the mode `time_to_loss`.",
    )


class PredictedRate(View):
    """The rate that was estimated for a run, from what was known before it started."""

    basis: Basis = Field(description="Always `estimated`.")
    rate: float
    unit: str
    ratio: float | None = Field(description="The measured rate over this one.")
    rests_on: str = Field(description="Where the rate of one GPU came from.")
    assumptions: list[str]


class RunContext(View):
    """What a benchmark ran on, as recorded at its start. The fields from `warnings` come later."""

    basis: Basis
    simulated_fabric: bool = Field(
        description="True when the composition's devices were simulated and computed nothing."
    )
    composition: Composition = Field(description="The composition as it was when the run started.")
    volume: VolumeUsed | None = Field(default=None, description="The volume that it read, if any.")
    p2p_off: bool = Field(
        default=False, description="Peer-to-peer was off, because not every host had checked it."
    )
    warnings: list[str] = Field(
        default_factory=list,
        description="What was wrong with its nodes at any time in the run, such as a slow link.",
    )
    check: CheckReport | None = Field(default=None, description="For the workload `check`.")
    predicted: PredictedRate | None = Field(default=None, description="For a training run.")
    no_prediction_because: str | None = Field(
        default=None, description="Why a training run has none."
    )


class BenchmarkResult(RunContext, Measurement):
    """A run's measurements, with the composition and conditions that it ran under."""


class Benchmark(View):
    """One run of a workload."""

    id: str
    project: str
    composition: str
    composition_id: str
    hosts: list[str]
    workload: Workload
    parameters: dict[str, Any] = Field(description="The parameters that the request set.")
    timeout_seconds: int
    state: BenchmarkState
    reason: str | None = Field(description="Why it waits, is stopping, failed or was cancelled.")
    cause: Cause | None = Field(default=None, description="What kind of failure it was.")
    progress: Progress | None
    result: BenchmarkResult | None
    is_baseline: bool = False
    baseline: Standing | None = Field(
        default=None, description="Against the baseline that its shape had when it ended."
    )
    owner: Owner = None
    created_by: str
    created_at: datetime
    started_at: datetime | None
    ended_at: datetime | None
    log_purged_at: datetime | None = Field(
        default=None, description="When its log was deleted for its age, if it was."
    )
    samples_purged_at: datetime | None = Field(
        default=None,
        description="When its samples and its result's `curve` were emptied for their age, if so.",
    )

    @property
    def settled(self) -> bool:
        return self.state.settled


class Sample(View):
    """A training run's progress at one moment."""

    seconds: float = Field(description="From the run's start until the server received it.")
    step: int = Field(description="The steps so far, including the warm-up.")
    loss: float | None = Field(description="The loss at that step.")
    rate: float | None = Field(description="The mean since the warm-up; null during it.")


class SamplePage(Page[Sample]):
    """A page of samples."""

    simulated_fabric: bool | None = Field(
        default=None, description="Whether the fabric is simulated. Null until the run starts."
    )


class BenchmarkPage(Page[Benchmark]):
    """A page of benchmarks."""
