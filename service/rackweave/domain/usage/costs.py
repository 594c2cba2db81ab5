"""A month's hours and costs."""

from datetime import datetime

from pydantic import Field

from rackweave.domain.common.values import Owner, View
from rackweave.domain.inventory.inventory import DeviceKind
from rackweave.domain.usage.prices import Exact


class CostLine(View):
    """The hours for which one owner held devices of one model at one price."""

    project: str
    owner: Owner
    kind: DeviceKind
    model: str
    hours: Exact = Field(description="Device-hours, to four decimal places.")
    per_hour: Exact | None = Field(description="Null if these hours have no price.")
    cost: Exact | None = Field(description="`hours` times `per_hour`, to two decimal places.")


class CostTotal(View):
    """The exact sum of some lines."""

    gpu_hours: Exact
    cost: Exact | None = Field(description="Of the lines that have a price. Null if none has.")
    unpriced_hours: Exact = Field(description="Device-hours of any kind that `cost` leaves out.")


class OwnerCost(CostTotal):
    """The sum of one owner's lines in one project."""

    owner: Owner


class ProjectCost(CostTotal):
    """The sum of one project's lines."""

    project: str
    owners: list[OwnerCost]


class CostReport(View):
    """What was held in a month, and what it cost."""

    month: str
    time_zone: str = Field(description="The zone in which the month begins and ends.")
    starts_at: datetime
    ends_at: datetime
    complete: bool = Field(description="Whether the month has ended.")
    currency: str | None = Field(description="Null until a price is set.")
    total: CostTotal
    projects: list[ProjectCost]
    lines: list[CostLine]


class CostRow(CostLine):
    """A line in a CSV file, which has nowhere else to say these things."""

    currency: str | None
    unpriced_hours: Exact
    month: str
    time_zone: str
