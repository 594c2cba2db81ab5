"""The `redfish` driver's settings."""

from typing import Annotated, Literal

from pydantic import Field, field_validator

from rackweave.domain.common.values import Flag, Line, Name
from rackweave.drivers.http import HttpConfig


class RedfishConfig(HttpConfig):
    style: Literal["auto", "zones", "blocks"] = "auto"
    client: Line | None = None
    host_names: dict[Line, Name] = Field(default_factory=dict)
    hot_plug: Flag = True
    erase_type: Literal["BlockErase", "CryptographicErase", "Overwrite"] | None = None
    memory_unit_gib: Annotated[int, Field(ge=1, le=65_536)] = 64
    parallel_requests: Annotated[int, Field(ge=1, le=16)] = 4
    settle_seconds: Annotated[float, Field(gt=0, le=3600)] = 30

    @field_validator("host_names")
    @classmethod
    def _are_distinct(cls, names: dict[str, str]) -> dict[str, str]:
        if len(set(names.values())) < len(names):
            raise ValueError("two hosts cannot have the same name")
        return names
