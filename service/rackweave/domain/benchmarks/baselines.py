"""A baseline: the run with which later runs of the same shape are compared."""

from datetime import datetime
from typing import Annotated, Any

from pydantic import Field

from rackweave.domain.common.pages import Page
from rackweave.domain.common.values import Input, Reference, View
from rackweave.domain.sweeps.experiments import Metric


class BaselineSpec(Input):
    """A benchmark to make the baseline of its shape."""

    benchmark: Reference
    tolerance: Annotated[float, Field(ge=0, lt=1, strict=True)] = Field(
        default=0.05, description="How much slower, as a fraction, a run may be unflagged."
    )


class Baseline(View):
    """The run with which later runs of its shape are compared. A project has one per shape."""

    benchmark_id: str
    project: str
    shape: dict[str, Any] = Field(description="What a run must have in common to be compared.")
    metric: Metric
    value: float
    unit: str
    tolerance: float
    created_by: str
    created_at: datetime


class Standing(View):
    """How a run's speed compares with its baseline's."""

    benchmark_id: str = Field(description="The id of the baseline's benchmark.")
    metric: Metric
    ratio: float | None = Field(
        description="The run's speed over the baseline's. Null if it missed the target loss."
    )
    tolerance: float
    behind: bool


class BaselinePage(Page[Baseline]):
    """A page of baselines."""
