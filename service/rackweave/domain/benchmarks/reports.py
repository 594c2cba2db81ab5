"""Summaries and comparisons of benchmark runs, for exports and sweep reports."""

from datetime import datetime
from enum import StrEnum
from typing import Any

from pydantic import Field

from rackweave.domain.benchmarks import wording
from rackweave.domain.benchmarks.baselines import Standing
from rackweave.domain.benchmarks.results import VolumeUsed
from rackweave.domain.benchmarks.training import Basis, Bottleneck
from rackweave.domain.benchmarks.workloads import Workload
from rackweave.domain.common.pages import Page
from rackweave.domain.common.values import Input, Owner, Reference, View
from rackweave.domain.jobs import Cause
from rackweave.domain.states import BenchmarkState
from rackweave.domain.sweeps.experiments import Matrix, Metric
from rackweave.domain.sweeps.sweeps import Point, Sweep

_MOST_COMPARED = 50

RUNS_AN_HOUR = "runs/h"
"""The unit of a script that printed no rate. Its rate is then an hour over its run time."""


class LatencySource(StrEnum):
    TRAINING = "training"
    STORAGE = "storage_workload"


class Figures(View):
    """A result as one flat row, with the settings that it ran with. Null means not applicable."""

    basis: Basis
    rate: float
    unit: str
    ran_on: str = Field(description="The real hardware, in words.")
    simulated_fabric: bool
    preset: str | None = None
    nodes: int | None = None
    processes: int | None = Field(default=None, description="On each node.")
    batch_size: int | None = None
    precision: str | None = None
    strategy: str | None = None
    backend: str | None = None
    p2p: bool | None = None
    data: str | None = Field(default=None, description="Its kind, such as `synthetic`.")
    staging: str | None = None
    read_from: str | None = None
    seconds: float = Field(description="How long the timed steps took, or the whole script.")
    staging_seconds: float | None = None
    seconds_to_loss: float | None = Field(default=None, description="Null if it was not reached.")
    validation_loss: float | None = None
    last_loss: float | None = None
    data_wait_share: float | None = None
    communication_share: float | None = None
    peak_memory_gib: float | None = None
    cpu_cores_used: float | None = None
    random_reads_per_s: float | None = Field(default=None, description="At the deepest queue.")
    read_p50_us: float | None = Field(default=None, description="Random reads, shallowest queue.")
    read_p99_us: float | None = None
    bottleneck: Bottleneck | None = None
    data_source: str | None = Field(default=None, description="Where it read, in words.")
    volume: VolumeUsed | None = Field(default=None, description="Read in place, or staged from.")
    read_mbytes_per_s: float | None = Field(default=None, description="While training.")
    device_read_us: float | None = Field(default=None, description="The block device's mean time.")
    network_mbytes_per_s: float | None = Field(
        default=None, description="In and out of the hosts, RDMA included."
    )
    host_cpu_cores_used: float | None = Field(default=None, description="The kernel included.")
    gpu_use: float | None = Field(default=None, description="The mean over time and GPUs.")
    gpu_watts: float | None = None
    link_mbytes_per_s: float | None = Field(default=None, description="Over the GPUs' PCIe links.")
    predicted_rate: float | None = Field(default=None, description="Estimated before the run.")
    model_size: str | None = Field(default=None, description="For `llm`, such as `8b`.")
    on_cpus: bool | None = Field(default=None, description="It computed, and used no GPU.")

    @property
    def caveats(self) -> list[str]:
        return wording.caveats(dict(self), self.on_cpus)


class BenchmarkSummary(View):
    """A benchmark without its curves, tables and devices."""

    id: str
    project: str
    composition: str
    hosts: list[str]
    workload: Workload
    state: BenchmarkState
    reason: str | None
    cause: Cause | None
    result: Figures | None
    is_baseline: bool
    baseline: Standing | None
    created_by: str
    created_at: datetime
    ended_at: datetime | None
    owner: Owner = None


class BenchmarkSummaryPage(Page[BenchmarkSummary]):
    """A page of benchmark summaries."""


class ComparisonSpec(Input):
    """The benchmark runs to compare."""

    benchmarks: list[Reference] = Field(
        min_length=2, max_length=_MOST_COMPARED, description="Ratios are to the first."
    )


class ComparedRun(BenchmarkSummary):
    """A run compared with the first run. Ratios are of speeds, so above 1 is better."""

    rate_ratio: float | None = Field(description="Null unless both have a rate of one unit.")
    time_to_loss_ratio: float | None = Field(
        description="Null unless both reached the same goal with the same workload."
    )


class Difference(View):
    """A setting in which runs differ."""

    setting: str
    values: list[Any] = Field(description="One for each run; null where it has none.")


class Comparison(View):
    """A comparison of benchmark runs, with the settings in which they differ."""

    runs: list[ComparedRun]
    differences: list[Difference] = Field(description="Among the runs that have a result.")


class ReportedPoint(Point):
    """A point with what it measured, and how that compares within its experiment."""

    result: Figures | None = None
    scaling_efficiency: float | None = Field(
        default=None, description="Its rate for each process, over that of point `scaled_from`."
    )
    scaled_from: int | None = Field(
        default=None, description="The point with fewest processes that ran like it otherwise."
    )
    relative_rate: float | None = Field(
        default=None, description="Its rate over that of point `relative_to`."
    )
    relative_to: int | None = Field(
        default=None, description="The first point with the same workload, GPUs, nodes and batch."
    )
    baseline: Standing | None = None
    read_latency_us: float | None = Field(default=None, description="For a point of a pair.")
    read_latency_from: LatencySource | None = Field(
        default=None,
        description="`training`: the block device's mean during this run. `storage_workload`: "
        "the median of single random reads of the same files, by another point.",
    )
    verdict: str | None = Field(default=None, description="Why its bottleneck is what it is.")
    notes: list[str] = Field(default_factory=list, description="Its run's warnings and notes.")
    runs: list[str] = Field(default_factory=list, description="Its benchmarks or jobs, by id.")
    rates: list[float] = Field(
        default_factory=list, description="Of each run that has one. `result` is the median run's."
    )
    spread: float | None = Field(
        default=None, description="The highest rate less the lowest, over the median."
    )
    within_spread: bool = Field(
        default=False,
        description="Its rates overlap those of `relative_to`, so no difference has been shown.",
    )


class SideBySide(View):
    """The numbers of two sweep points that differ only in data source: local or shared storage."""

    experiment: str
    workload: Workload
    batch_size: int | None
    local: int = Field(description="From a copy in the node's scratch space.")
    shared: int = Field(description="From the volume, or else from the path as it was given.")


class PublishedFigure(View):
    """A figure published elsewhere, beside the sweep point that is most like it."""

    basis: Basis = Field(description="Always `published`.")
    experiment: str
    what: str
    metric: Metric
    value: float | None = Field(description="Null for a finding with no figure.")
    unit: str | None
    hardware: str
    source: str
    point: int | None = Field(description="That point's number.")
    measured: float | None = Field(description="Its figure, in the same unit.")
    ratio: float | None = Field(description="`measured` over `value`, if they are comparable.")
    no_ratio_because: str | None
    at: Matrix | None = Field(default=None, description="The settings that the figure is for.")


class EstimatedFigure(View):
    """The predicted throughput of the full model on a point's composed GPUs. Nothing was run."""

    basis: Basis = Field(description="Always `estimated`.")
    point: int = Field(description="That point's number.")
    rate: float
    unit: str
    bottleneck: Bottleneck
    gpu: str = Field(description="The real GPU whose measured rate it starts from.")
    assumptions: list[str]


class Conditions(View):
    """The real hardware, software and other settings that a group of points ran with."""

    points: list[int] = Field(description="By number.")
    hosts: list[str]
    processor: str = Field(description="The kind that did the computing.")
    on_gpus: bool
    cpu: str
    software: dict[str, str]
    simulated_fabric: bool
    settings: dict[str, Any] = Field(description="The settings that affect speed.")


class ExperimentHeading(View):
    """An experiment's name and description, for a report."""

    name: str
    description: str | None


class SweepReport(View):
    """A sweep's results so far."""

    sweep: Sweep
    experiments: list[ExperimentHeading]
    points: list[ReportedPoint]
    published: list[PublishedFigure]
    side_by_side: list[SideBySide] = Field(default_factory=list)
    notes: list[str] = Field(default_factory=list, description="Such as what was simulated.")
    estimated: list[EstimatedFigure] = Field(
        default_factory=list, description="Where one GPU of the composed model has been measured."
    )
    conditions: list[Conditions] = Field(default_factory=list)
