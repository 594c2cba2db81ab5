"""A sweep: experiments that are run point by point, on nodes composed for each."""

from datetime import datetime
from enum import StrEnum
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from rackweave.domain.benchmarks.results import Progress
from rackweave.domain.benchmarks.training import Precision, Strategy
from rackweave.domain.benchmarks.workloads import MOST_PROCESSES, Backend, Workload
from rackweave.domain.common.pages import Page
from rackweave.domain.common.values import Flag, Input, Line, Name, Owner, Reference, View, whole
from rackweave.domain.compositions.shapes import MOST_NODES, DeviceRequest, Shape
from rackweave.domain.errors import FieldProblem
from rackweave.domain.inventory.inventory import DeviceKind
from rackweave.domain.jobs import Timeout
from rackweave.domain.states import PointState, SweepState
from rackweave.domain.sweeps.experiments import Axis, Experiments, Grid, Storage
from rackweave.domain.user_jobs.agents import Digest
from rackweave.domain.user_jobs.user_jobs import Script, WithVariables

MOST_POINTS = 500
MOST_SHAPES = 64
SCRIPT_AXES = ("nodes", "gpus", "p2p")


class SweepSize(StrEnum):
    FULL = "full"
    SMALL = "small"


class Setup(Input):
    """The settings that apply to every point of a sweep."""

    fabric: Reference | None = Field(default=None, description="Default: any fabric.")
    hosts: Annotated[list[Reference], Field(min_length=1, max_length=MOST_NODES)] | None = Field(
        default=None, description="Only these. Default: any whose agent is online."
    )
    gpu_model: Line | None = None
    devices: list[DeviceRequest] = Field(
        default_factory=list, max_length=8, description="What each node has beside its GPUs."
    )
    allow_power_cycle: Flag = False
    timeout_seconds: Timeout | None = Field(default=None, description="For each point's run.")
    agent_wait_seconds: Annotated[int, whole(0, 86_400)] = Field(
        default=120, description="How long to wait for an agent before going on without its host."
    )

    @model_validator(mode="after")
    def _leaves_gpus_to_the_matrix(self) -> Self:
        for index, line in enumerate(self.devices):
            if line.kind in (None, DeviceKind.GPU):
                message = "must ask by kind and count, and not for GPUs: the matrix sets those"
                raise FieldProblem(message, "devices", index)
        return self

    def shape_for(self, point: "Coordinates") -> Shape:
        gpus = DeviceRequest(kind=DeviceKind.GPU, count=point.gpus, model=self.gpu_model)
        return Shape(devices=[gpus, *self.devices], p2p=point.p2p, mix_gpu_models=False)


class SweptScript(Script):
    """A script to run at every point, and the data that it reads."""

    volume: Reference | None = Field(default=None, description="To mount read-only on every node.")


class SweepProgram(WithVariables, SweptScript):
    """A script of your own, which every point runs as a job."""

    code: Digest | None = Field(
        default=None, description="The digest of an upload of the same project. A plan needs none."
    )


class StoredProgram(SweptScript):
    """What a sweep keeps of its program. Of the variables, that is only their names."""

    code: Digest
    variables: list[str]


class SweepSettings(Setup, Grid):
    """What a request for a sweep and a sweep's file have in common."""

    name: Name | None = Field(
        default=None, description="Unique among the project's live sweeps. Default: the suite's."
    )
    description: Line | None = None
    suite: Line | None = None
    experiments: Experiments | None = None
    only: Axis[Line] | None = Field(default=None, description="The experiments to run, by name.")
    size: SweepSize | None = Field(
        default=None,
        description="Default: `small` if it has that size and can only run on simulated fabrics.",
    )
    max_gpus: Annotated[int, whole(1, MOST_PROCESSES)] | None = Field(
        default=None, description="A point with more GPUs on a node gets this many."
    )
    project: Reference | None = Field(
        default=None, description="Default: the token's project, or `default` for an admin."
    )
    repeat: Annotated[int, whole(1, 20)] = Field(
        default=1, description="How often to run each point. The report has the median and spread."
    )
    program: SweptScript | None = None

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if self.program is not None:
            for name in ("suite", "experiments", "only", "size"):
                if getattr(self, name) is not None:
                    raise FieldProblem("cannot be combined with a script", name)
            for name in self.choices():
                if name not in SCRIPT_AXES:
                    message = "does not apply to a script; pass it an argument of its own"
                    raise FieldProblem(message, *self.path_of(name))
        elif self.suite is not None and self.experiments is not None:
            raise FieldProblem("cannot be combined with a suite", "experiments")
        elif self.suite is None and self.experiments is None and "workload" not in self.choices():
            raise FieldProblem(
                "required, unless there is a suite, experiments or a program", "job", "workload"
            )
        return self


class SweepSpec(SweepSettings):
    """A sweep to run: a `suite`, your own `experiments`, or a `matrix` with a `job` or a `program`.

    With a suite or experiments, `job` and `matrix` override theirs wherever they apply.
    """

    program: SweepProgram | None = Field(
        default=None, description="Run this at every point, in place of a benchmark."
    )


class Coordinates(View):
    """A point's value on each axis. Null means the default, or that the axis does not apply."""

    workload: Workload | None = Field(description="Null if the sweep runs a script.")
    nodes: int
    gpus: int = Field(description="On each node.")
    batch_size: int | Literal["max"] | None = None
    precision: Precision | None = None
    strategy: Strategy | None = None
    backend: Backend | None = None
    p2p: bool | None = None
    storage: Storage | None = None

    @property
    def wiring(self) -> tuple[int, int, bool | None]:
        """The point's (nodes, GPUs, p2p). Points with the same values can share a composition."""
        return self.nodes, self.gpus, self.p2p

    @property
    def queues(self) -> bool:
        """Whether it waits for busy devices. A script's point does; a benchmark's is skipped."""
        return self.workload is None

    def __str__(self) -> str:
        gpus = f"{self.gpus} GPU{'s' * (self.gpus > 1)}"
        words = (
            self.workload,
            f"{self.nodes} nodes of {gpus}" if self.nodes > 1 else gpus,
            self.batch_size and f"batch {self.batch_size}",
            *(self.precision, self.strategy, self.backend),
            {True: "p2p on", False: "p2p off", None: None}[self.p2p],
            self.storage,
        )
        return ", ".join(str(word) for word in words if word)


class Point(Coordinates):
    """One benchmark or job of a sweep."""

    number: int = Field(description="From 1, in the order of the experiments and their matrices.")
    experiment: str
    parameters: dict[str, Any] = Field(description="The parameters of its benchmark.")
    state: PointState
    reason: str | None = Field(default=None, description="Why it has no result.")
    benchmark_id: str | None = None
    job_id: str | None = Field(default=None, description="Its job, if the sweep runs a script.")


class SweepPlan(View):
    """The points that a sweep would run if it started now. Nothing is reserved."""

    size: SweepSize
    points: list[Point] = Field(description="In the order in which they would run.")


class Sweep(View):
    """A sweep, and how far it has come. Its report has the points."""

    id: str
    name: str
    project: str
    suite: str | None
    description: str | None
    script: str | None = Field(default=None, description="The script that it runs, if any.")
    size: SweepSize
    state: SweepState
    reason: str | None = Field(description="What it is doing or waiting for, or how it ended.")
    point_count: int = Field(description="With `repeat`, each run of a point counts.")
    points_by_state: dict[str, int]
    composition_id: str | None = Field(description="The composition that it holds now.")
    benchmark_id: str | None = Field(description="The benchmark of the point that is running.")
    job_id: str | None = Field(default=None, description="The job of the point that is running.")
    progress: Progress | None = Field(description="The progress of that benchmark or job.")
    owner: Owner = None
    created_by: str
    created_at: datetime
    ended_at: datetime | None

    @property
    def settled(self) -> bool:
        return self.state.settled


class SweepPage(Page[Sweep]):
    """A page of sweeps."""
