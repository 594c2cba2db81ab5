"""A support bundle: what a site can send to those who help it, with its names replaced."""

from datetime import datetime
from typing import Annotated, Any

from pydantic import Field

from rackweave.domain.common.values import Input, Line, View

Text = Annotated[str, Field(max_length=4000)]


class DoctorFinding(Input):
    """One line of `rackweave doctor --json`."""

    level: Line
    subject: Text
    message: Text


class SupportBundleSpec(Input):
    """What the caller adds to the bundle. Its names are replaced like all the others."""

    doctor: Annotated[list[DoctorFinding], Field(max_length=2000)] | None = None
    doctor_host: Line | None = Field(default=None, description="The machine that `doctor` ran on.")


class SupportBundle(View):
    """It is meant for people and for replays. What the objects in it hold may change."""

    created_at: datetime
    versions: dict[str, str]
    settings: dict[str, Any] = Field(description="Of a text or a path, only whether it is set.")
    doctor: list[DoctorFinding] | None
    fabrics: list[dict[str, Any]] = Field(description="Each with its hosts, agents and devices.")
    trials: list[dict[str, Any]]
    events: list[dict[str, Any]]
    recordings: list[dict[str, Any]] = Field(description="Exchanges with fabric managers.")
