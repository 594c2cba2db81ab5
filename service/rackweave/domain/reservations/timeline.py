"""What each host of a fabric is taken for, over a period."""

from datetime import datetime
from enum import StrEnum

from pydantic import Field

from rackweave.domain.common.values import Owner, View
from rackweave.domain.reservations.windows import MaintenanceWindow


class TimelineEntryKind(StrEnum):
    LEASE = "lease"
    RESERVATION = "reservation"
    MAINTENANCE = "maintenance"


class TimelineEntry(View):
    """A lease, a reservation or a maintenance window. Its times are not cut to the period."""

    kind: TimelineEntryKind
    starts_at: datetime
    ends_at: datetime | None = Field(description="Null for a lease with no end.")
    id: str | None = Field(
        default=None,
        description="The composition's or the window's. Like `name`, `project` and `owner`, it is "
        "null for work in a project that the caller may not see.",
    )
    name: str | None = Field(default=None, description="A composition's name, or a window's note.")
    project: str | None = None
    owner: Owner = None
    devices: list[str] = Field(
        default_factory=list,
        description="The names of the host's devices. A reservation lists those of all its nodes "
        "on this fabric.",
    )
    at_risk: bool = Field(default=False, description="Whether a reservation may not be kept.")


class HostTimeline(View):
    """One host, and what it is taken for, earliest first."""

    host: str
    host_id: str
    switch: str | None
    entries: list[TimelineEntry]


class Timeline(View):
    """The present leases, the reservations and the maintenance windows of one fabric."""

    fabric: str
    since: datetime
    until: datetime
    hosts: list[HostTimeline]
    windows: list[MaintenanceWindow] = Field(
        description="All of the period's windows, with those of chassis that have no hosts."
    )
