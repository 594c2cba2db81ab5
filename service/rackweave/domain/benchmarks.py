"""The catalogue of workloads with their typed parameters, and what a run gives back."""

from datetime import datetime
from enum import StrEnum
from pathlib import PurePosixPath
from typing import Annotated, Any, Self

from pydantic import AfterValidator, Field, model_validator

from rackweave.domain.compositions import MOST_NODES, Composition
from rackweave.domain.errors import FieldProblem
from rackweave.domain.pages import Page
from rackweave.domain.states import BenchmarkState
from rackweave.domain.training import Basis as Basis
from rackweave.domain.training import Precision as Precision
from rackweave.domain.values import Input, Reference, View, whole


class Workload(StrEnum):
    RESNET50 = "resnet50"
    TRANSFORMER = "transformer"


class Preset(StrEnum):
    FULL = "full"
    SMALL = "small"


def _check_path(text: str) -> str:
    path = PurePosixPath(text)
    if not path.is_absolute() or ".." in path.parts:
        raise ValueError("must be an absolute path on the host, with no '..'")
    return text


HostPath = Annotated[str, Field(max_length=4096), AfterValidator(_check_path)]


class DataSource(Input):
    """Your own data, by its paths on the host. They must lie under the agent's data roots."""

    images: HostPath | None = Field(default=None, description="A folder with a folder per class.")
    source: HostPath | None = Field(default=None, description="Text, one sentence a line.")
    target: HostPath | None = Field(default=None, description="Its translation, line for line.")

    def paths(self) -> dict[str, str]:
        return self.model_dump(exclude_none=True)


_DATA_FIELDS = {Workload.RESNET50: ["images"], Workload.TRANSFORMER: ["source", "target"]}


class Job(Input):
    """A workload and its parameters. The host fills in those left out, to suit its hardware."""

    workload: Workload
    preset: Preset | None = Field(
        default=None, description="Default: `full` on a GPU, `small` on a CPU."
    )
    batch_size: Annotated[int, whole(2, 1_000_000)] | None = Field(
        default=None, description="For each GPU: images, or target tokens."
    )
    steps: Annotated[int, whole(1, 100_000_000)] | None = Field(
        default=None, description="Timed steps, after the warm-up."
    )
    warmup_steps: Annotated[int, whole(0, 100_000)] | None = Field(
        default=None, description="Steps that train but are not timed."
    )
    precision: Precision | None = Field(
        default=None, description="Default: `amp` on a GPU, `fp32` on a CPU."
    )
    learning_rate: Annotated[float, Field(gt=0, le=100, strict=True)] | None = None
    seed: Annotated[int, whole(0, 2**31 - 1)] | None = None
    processes: Annotated[int, whole(1, 64)] | None = Field(
        default=None, description="Default: one for each of the node's GPUs, or one on a CPU."
    )
    data: DataSource | None = Field(default=None, description="Default: synthetic data.")

    @model_validator(mode="after")
    def _data_suits_the_workload(self) -> Self:
        expected = _DATA_FIELDS[self.workload]
        if self.data is not None and list(self.data.paths()) != expected:
            raise FieldProblem(f"{self.workload} takes {' and '.join(expected)}", "data")
        return self


class BenchmarkSpec(Job):
    """A benchmark to run on a composed node."""

    composition: Reference
    node: Annotated[int, whole(0, MOST_NODES - 1)] | None = Field(
        default=None, description="Which node, from 0. Required where there are several."
    )
    timeout_seconds: Annotated[int, whole(1, 30 * 86_400)] = Field(
        default=3600, description="Counted from the start of the run."
    )


class Progress(View):
    """How far a run has come. Steps include the warm-up."""

    step: int
    total_steps: int
    loss: float | None = Field(description="Null for a workload that does not train.")
    rate: float | None = Field(description="So far; null during the warm-up.")
    unit: str


class Gpu(View):
    """A real GPU that a run used."""

    name: str
    memory_gib: float
    uuid: str | None


class Hardware(View):
    """What a run truly ran on. On a simulated fabric, that is not the composition's devices."""

    device: str = Field(description="`cuda` or `cpu`.")
    gpus: list[Gpu]
    cpu: str
    cpu_cores: int
    memory_gib: float
    hostname: str
    software: dict[str, str] = Field(description="Versions of Python, PyTorch and CUDA.")


class Measurement(View):
    """What a finished run measured."""

    rate: float = Field(description="Throughput after the warm-up, over all processes.")
    unit: str = Field(description="`images/s`, or `tokens/s` of target text without padding.")
    first_loss: float | None = Field(description="The loss of the first step, before any learning.")
    last_loss: float | None = Field(description="The mean loss of the last tenth of the steps.")
    seconds: float = Field(description="How long the timed steps took.")
    settings: dict[str, Any] = Field(description="Every setting in force, defaults included.")
    dataset: dict[str, Any] = Field(description="What was read, and how much was skipped.")
    hardware: Hardware


class BenchmarkResult(Measurement):
    """A run's figures, with all that is needed to judge them."""

    basis: Basis
    simulated_fabric: bool = Field(
        description="True when the composition's devices were simulated and computed nothing."
    )
    composition: Composition = Field(description="As it was when the run started.")


class Benchmark(View):
    """One run of a workload."""

    id: str
    project: str
    composition: str
    composition_id: str
    hosts: list[str]
    workload: Workload
    parameters: dict[str, Any] = Field(description="Those that the request set.")
    timeout_seconds: int
    state: BenchmarkState
    reason: str | None = Field(description="Why it waits, is stopping, failed or was cancelled.")
    progress: Progress | None
    result: BenchmarkResult | None
    created_by: str
    created_at: datetime
    started_at: datetime | None
    ended_at: datetime | None

    @property
    def settled(self) -> bool:
        return self.state.settled


class LogLine(View):
    """A line that a run printed."""

    number: int = Field(description="From 1.")
    time: datetime = Field(description="When the server received it.")
    text: str


class BenchmarkPage(Page[Benchmark]):
    """A page of benchmarks."""


class LogPage(Page[LogLine]):
    """A page of log lines."""
