"""The `liqid` driver's settings."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from rackweave.domain.common.values import Flag, Line, Name
from rackweave.domain.errors import FieldProblem
from rackweave.drivers.credentials import SecretRef
from rackweave.drivers.http import HttpConfig
from rackweave.drivers.tenant import DEFAULT_GROUP

Seconds = Annotated[float, Field(ge=0, le=3600)]


class LiqidConfig(HttpConfig):
    api_key: SecretRef | None = None
    group: Annotated[str, Field(pattern=r"^[A-Za-z0-9]{1,32}$")] = DEFAULT_GROUP
    source_groups: list[Line] = Field(default_factory=list, max_length=100)
    host_names: dict[Line, Name] = Field(default_factory=dict)
    hot_plug: Flag = True
    pace_seconds: Seconds = 1
    power_off_seconds: Seconds = 120

    @model_validator(mode="after")
    def _is_unambiguous(self) -> Self:
        if self.api_key and self.password:
            raise FieldProblem("give this or a password, not both", "api_key")
        if len(set(self.host_names.values())) < len(self.host_names):
            raise FieldProblem("two hosts have the same name", "host_names")
        if self.group in self.source_groups:
            raise FieldProblem("must not list our own group", "source_groups")
        return self
