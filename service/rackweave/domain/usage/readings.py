"""GPU utilization: as a host's agent reports it, and as the server stores it."""

from datetime import datetime

from pydantic import Field

from rackweave.domain.common.values import Input, Line, View

RECENT_SECONDS = 600


class Measured(Input):
    """A GPU's utilization, from all the samples that its driver took."""

    percent: float = Field(ge=0, le=100, description="The mean of the last ten minutes at most.")
    idle_seconds: float = Field(
        ge=0, le=1e9, description="For how long every sample has been 0%, with none missed."
    )
    idle_period: Line = Field(description="Changes whenever `idle_seconds` starts again.")


class GpuUtilization(Input):
    """What an agent knows of one GPU's utilization."""

    identity: Line
    measured: Measured | None = None
    unknown: Line | None = Field(default=None, description="Why it could not be measured.")


class GpuUse(View):
    """A `Measured`, on the server's clock."""

    percent: float
    idle_since: datetime
    idle_period: str


class HostReadings(View):
    """The last readings from one host, by each GPU's identity."""

    reported_at: datetime
    measured: dict[str, GpuUse]
    unknown: dict[str, str]
