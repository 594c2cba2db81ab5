"""Profiles: named node shapes that a site defines."""

from datetime import datetime
from typing import Self

from pydantic import Field, model_validator

from rackweave.domain.common.pages import Page
from rackweave.domain.common.values import Line, Name, View
from rackweave.domain.compositions.shapes import Shape, ShapeSpec
from rackweave.domain.errors import FieldProblem


class ProfileUpdate(ShapeSpec):
    """A profile's complete new definition. Compositions made from it earlier are unchanged."""

    description: Line | None = None

    @model_validator(mode="after")
    def _names_no_device(self) -> Self:
        for index, line in enumerate(self.devices):
            if line.device is not None:
                message = "a profile serves many nodes, so it cannot name one device"
                raise FieldProblem(message, "devices", index, "device")
        return self


class ProfileSpec(ProfileUpdate):
    """A profile to create."""

    name: Name


class Profile(View):
    """A named node shape that every project can request."""

    id: str
    name: str
    description: str | None
    request: Shape = Field(description="What it asks for each node.")
    created_by: str
    created_at: datetime


class ProfilePage(Page[Profile]):
    """A page of profiles."""
