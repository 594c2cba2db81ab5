"""Maintenance windows, as an admin asks for them and as the API shows them."""

from datetime import datetime
from typing import Self

from pydantic import Field, model_validator

from rackweave.domain.common.pages import Page
from rackweave.domain.common.values import Input, Line, Owner, Reference, View
from rackweave.domain.errors import FieldProblem
from rackweave.domain.reservations.moments import Moment
from rackweave.domain.states import CompositionState


class MaintenanceWindowSpec(Input):
    """A period in which a fabric, a chassis or a host is not to be used."""

    fabric: Reference
    switch: Reference | None = Field(
        default=None, description="Only this chassis: the hosts and devices at or below it."
    )
    host: Reference | None = Field(default=None, description="Only this host.")
    starts_at: Moment = Field(description="It may be in the past, for work that has begun.")
    ends_at: Moment
    note: Line | None = Field(default=None, description="What will be done. Members can read it.")

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if self.switch is not None and self.host is not None:
            raise FieldProblem("cannot be combined with switch", "host")
        if self.ends_at <= self.starts_at:
            raise FieldProblem("must be after starts_at", "ends_at")
        return self


class AffectedComposition(View):
    """A lease or a reservation that runs into a maintenance window."""

    id: str
    name: str
    project: str
    owner: Owner = None
    state: CompositionState
    expires_at: datetime | None


class MaintenanceWindow(View):
    """A period that no new lease may run into. With no switch or host, it covers the fabric."""

    id: str
    fabric: str
    switch: str | None
    host: str | None
    starts_at: datetime
    ends_at: datetime
    note: str | None
    affected: list[AffectedComposition] = Field(
        description="What runs into it even so. A member sees only their own projects' work."
    )
    created_by: str
    created_at: datetime


class MaintenanceWindowPage(Page[MaintenanceWindow]):
    """A page of maintenance windows."""
