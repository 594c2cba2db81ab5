"""The list of compositions that hold idle GPUs."""

from datetime import datetime

from pydantic import Field

from rackweave.domain.common.pages import Page
from rackweave.domain.common.values import Owner, View
from rackweave.domain.states import CompositionState

LEAST_IDLE_SECONDS = 600


class IdleHolder(View):
    """A composition with GPUs that are idle, or whose use is unknown. Each figure is measured."""

    composition: str
    composition_id: str
    state: CompositionState
    project: str
    owner: Owner
    gpus: int = Field(description="How many it holds.")
    idle_gpus: int | None = Field(description="Null if none of its GPUs is measured.")
    idle_since: datetime | None = Field(description="Since when all of those have been at 0%.")
    idle_gpu_hours: float | None = Field(description="The sum of the idle GPUs' times at 0%.")
    utilization_percent: float | None = Field(
        description="The mean of its measured GPUs, over the last ten minutes at most."
    )
    unknown_gpus: int = Field(description="How many are not measured.")
    unknown_reason: str | None


class IdleHolderPage(Page[IdleHolder]):
    """A page of compositions, with the most idle GPU-hours first."""
