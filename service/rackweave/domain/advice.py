"""A goal for training, and the machines of this site that could reach it."""

from datetime import datetime
from enum import StrEnum
from typing import Annotated, Self

from pydantic import Field, model_validator

from rackweave.domain.benchmarks.training import Basis, Bottleneck, Precision, Strategy
from rackweave.domain.benchmarks.workloads import ModelSize, check_choices
from rackweave.domain.common.durations import Seconds
from rackweave.domain.common.values import Flag, Input, Line, Reference, View, whole
from rackweave.domain.errors import FieldProblem
from rackweave.domain.estimates import LARGEST_BATCH, TrainingWorkload, check_model_size
from rackweave.domain.usage.prices import Exact

AmountOfWork = Annotated[float, Field(ge=1, le=1e18, strict=True)]


class AdviceSpec(Input):
    """What to train, how much of it, and by when."""

    workload: TrainingWorkload | None = None
    like: Reference | None = Field(
        default=None,
        description="In place of `workload`: a job or a benchmark that has run on real GPUs.",
    )
    tokens: AmountOfWork | None = Field(
        default=None, description="How many to train on. With `like`, default: as that run did."
    )
    samples: AmountOfWork | None = Field(
        default=None, description="The same, for work that is not counted in tokens."
    )
    within_seconds: Seconds | None = Field(
        default=None, description="The deadline, from now. Default: none."
    )
    model_size: ModelSize | None = Field(default=None, description="For `llm`. Default: `1b`.")
    precision: Precision | None = Field(default=None, description="Default: `amp`.")
    batch_size: Annotated[int, whole(1, LARGEST_BATCH)] | None = Field(
        default=None, description="For each GPU. Default: the largest usual one that fits."
    )
    gpu_model: Line | None = Field(default=None, description="List only machines with this model.")
    project: Reference | None = Field(
        default=None, description="Default: the caller's only project, or `default` for an admin."
    )
    for_job: Flag = Field(default=False, description="Use only hosts that allow users' jobs.")
    for_image: Flag = Field(default=False, description="Use only hosts that run jobs in images.")

    @model_validator(mode="after")
    def _is_one_goal(self) -> Self:
        if self.tokens and self.samples:
            raise FieldProblem("cannot be combined with tokens", "samples")
        if self.like is not None:
            for field in ("workload", "model_size", "precision", "batch_size"):
                if getattr(self, field) is not None:
                    raise FieldProblem("cannot be combined with like", field)
        elif self.workload is None:
            raise FieldProblem("required, unless like names a run", "workload")
        else:
            check_choices(self.workload, self.precision, None)
            check_model_size(self.workload, self.model_size)
        return self


class RateSource(StrEnum):
    SITE = "site"
    REFERENCE = "reference"


class StartingRate(View):
    """What the rate of one GPU rests on."""

    source: RateSource = Field(description="A run of this site, or the H200 figures that we ship.")
    run_id: str | None = Field(description="That run of this site.")
    scaled: bool = Field(description="Whether it was measured on another model of GPU.")
    explanation: str


class AdviceOption(View):
    """A machine that the site can give. Every figure is an estimate, and null if it is unknown."""

    gpu_model: str
    gpus: int = Field(description="Over all nodes, which share them evenly.")
    nodes: int
    fits: bool | None = Field(description="Whether the model fits in each GPU's memory.")
    memory_gib: float | None = Field(description="The peak on each GPU.")
    gpu_memory_gib: float | None = Field(description="What each GPU has.")
    batch_size: int | None = Field(description="For each GPU. Null for a user's script.")
    strategy: Strategy | None = Field(description="Null for a user's script.")
    rate: float | None = Field(default=None, description="Over all GPUs.")
    bottleneck: Bottleneck | None = None
    rests_on: StartingRate | None = None
    wait_seconds: float | None = Field(default=None, description="In the queue.")
    run_seconds: float | None = Field(default=None, description="Two minutes to start included.")
    lease_seconds: int | None = Field(default=None, description="The lease that the wait is for.")
    finishes_at: datetime | None = None
    gpu_hours: float | None = None
    cost: Exact | None = Field(default=None, description="Null if the GPUs have no price.")
    meets_deadline: bool = Field(
        default=False, description="With no deadline: whether its finishing time is known."
    )
    reason: str | None = Field(default=None, description="Why it waits, or cannot do the work.")


class Advice(View):
    """The machines for a goal. It is calculated: nothing was run, claimed or reserved."""

    basis: Basis = Field(description="Always `estimated`.")
    amount: float = Field(description="The tokens or samples that it is for.")
    unit: str = Field(description="Of each `rate`.")
    currency: str | None
    options: list[AdviceOption]
    recommended: AdviceOption | None = Field(description="The cheapest that meets the deadline.")
    nearest: AdviceOption | None = Field(description="If none does: the first to finish.")
    summary: str
    assumptions: list[str]
