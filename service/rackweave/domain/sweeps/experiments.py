"""Experiments: a job to run over a matrix of settings, and published figures to compare it with."""

from collections.abc import Collection, Hashable
from enum import StrEnum
from typing import Annotated, Any, Self, TypeVar

from pydantic import AfterValidator, Field, model_validator

from rackweave.domain.benchmarks.training import Precision, Strategy
from rackweave.domain.benchmarks.workloads import (
    DATA_FORMS,
    MOST_PROCESSES,
    PARAMETERS,
    TIME_TO_LOSS_PARAMETERS,
    Backend,
    BatchSize,
    JobTemplate,
    Mode,
    Workload,
)
from rackweave.domain.common.pages import Page
from rackweave.domain.common.values import Flag, Input, Line, Name, Rate, View, whole
from rackweave.domain.compositions.shapes import MOST_NODES
from rackweave.domain.errors import FieldProblem

_MOST_VALUES = 32
_MOST_EXPERIMENTS = 32
_MOST_PUBLISHED = 32


class Storage(StrEnum):
    SYNTHETIC = "synthetic"
    IN_PLACE = "in_place"
    STAGED = "staged"


class Metric(StrEnum):
    RATE = "rate"
    TIME_TO_LOSS = "time_to_loss"
    BATCH_SIZE = "batch_size"


def _check_distinct(values: list[Hashable]) -> list[Hashable]:
    for index, value in enumerate(values):
        if value in values[:index]:
            raise FieldProblem("is listed twice", index)
    return values


Value = TypeVar("Value")
Axis = Annotated[
    list[Value], Field(min_length=1, max_length=_MOST_VALUES), AfterValidator(_check_distinct)
]


class Matrix(Input):
    """The values to try. Every combination is a point."""

    workload: Axis[Workload] | None = None
    nodes: Axis[Annotated[int, whole(1, MOST_NODES)]] | None = Field(
        default=None, description="Default: 1."
    )
    gpus: Axis[Annotated[int, whole(1, MOST_PROCESSES)]] | None = Field(
        default=None, description="On each node, with a process for each. Default: 1."
    )
    batch_size: Axis[BatchSize] | None = None
    precision: Axis[Precision] | None = None
    strategy: Axis[Strategy] | None = None
    backend: Axis[Backend] | None = None
    p2p: Axis[Flag] | None = Field(default=None, description="Default: on where the fabric has it.")
    storage: Axis[Storage] | None = Field(
        default=None, description="Default: `in_place` if there is data, else `synthetic`."
    )


def takes(workload: Workload, name: str) -> bool:
    """Whether a parameter or an axis applies to a workload."""
    if name in ("nodes", "p2p"):
        return workload not in (Workload.STORAGE, Workload.CHECK)
    own = PARAMETERS[workload]
    return name in ("workload", "preset", "gpus") or ("data" if name == "storage" else name) in own


class Grid(Input):
    """A job, and a matrix of values to run it with. The matrix overrides the job's values."""

    job: JobTemplate = JobTemplate()
    matrix: Matrix = Matrix()

    def choices(self) -> dict[str, list[Any]]:
        """For each parameter or axis that the grid sets, the values to try."""
        fixed = {name: [value] for name, value in self.job if value is not None}
        return fixed | {name: values for name, values in self.matrix if values is not None}

    def path_of(self, name: str) -> tuple[str, str]:
        """The request path at which this parameter or axis was set, for error messages."""
        return "matrix" if getattr(self.matrix, name, None) else "job", name


class Published(Input):
    """A figure or a finding from elsewhere, for reports to show beside what was measured."""

    what: Line = Field(description="What the figure is or, if there is none, what was found.")
    value: Rate | None = None
    unit: Line | None = Field(default=None, description="As a result has it; `s` for a time.")
    metric: Metric = Metric.RATE
    at: Matrix | None = Field(default=None, description="The points that are like it.")
    hardware: Line
    source: Line

    @model_validator(mode="after")
    def _has_a_unit(self) -> Self:
        if self.value is not None and self.unit is None:
            raise FieldProblem("required with a value", "unit")
        if self.metric is Metric.TIME_TO_LOSS and self.unit not in (None, "s"):
            raise FieldProblem("a time to a loss is in `s`", "unit")
        return self


class Experiment(Grid):
    """A named job and matrix within a sweep, with any published figures to compare it with."""

    name: Name
    description: Line | None = None
    small: Grid | None = Field(default=None, description="What changes at the small size.")
    published: list[Published] = Field(default_factory=list, max_length=_MOST_PUBLISHED)

    @model_validator(mode="after")
    def _suits_its_workloads(self) -> Self:
        if "workload" not in self.choices():
            raise FieldProblem("required, here or in the matrix", "job", "workload")
        _check_suits(self, self.choices())
        if self.small is not None:
            _check_suits(self.small, self.choices() | self.small.choices(), "small")
        return self


def _check_suits(grid: Grid, in_force: dict[str, list[Any]], *under: str) -> None:
    workloads: Collection[Workload] = in_force["workload"]
    for name in grid.choices():
        if not any(takes(workload, name) for workload in workloads):
            message = f"does not apply to {' or '.join(workloads)}"
            raise FieldProblem(message, *under, *grid.path_of(name))
        if name in TIME_TO_LOSS_PARAMETERS and in_force.get("mode") != [Mode.TIME_TO_LOSS]:
            raise FieldProblem("needs the mode `time_to_loss`", *under, "job", name)
    paths = set(grid.job.data.paths()) if grid.job.data else set()
    forms = [form for w in workloads for form in DATA_FORMS.get(w, ()) if paths >= set(form)]
    for field in sorted(paths.difference(*forms)):
        message = f"is not a data set, or only half of one, for {' or '.join(workloads)}"
        raise FieldProblem(message, *under, "job", "data", field)


def _check_names(experiments: list[Experiment]) -> list[Experiment]:
    _check_distinct([experiment.name for experiment in experiments])
    return experiments


Experiments = Annotated[
    list[Experiment],
    Field(min_length=1, max_length=_MOST_EXPERIMENTS),
    AfterValidator(_check_names),
]


class Suite(View):
    """A bundled set of experiments. The bundled topology of that name simulates their hardware."""

    name: str
    description: str
    experiments: Experiments


class SuitePage(Page[Suite]):
    """A page of suites."""
