from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeVar

from attrs import define as _attrs_define

T = TypeVar("T", bound="Measured")


@_attrs_define
class Measured:
    """A GPU's utilization, from all the samples that its driver took.

    Attributes:
        percent (float): The mean of the last ten minutes at most.
        idle_seconds (float): For how long every sample has been 0%, with none missed.
        idle_period (str): Changes whenever `idle_seconds` starts again.
    """

    percent: float
    idle_seconds: float
    idle_period: str

    def to_dict(self) -> dict[str, Any]:
        percent = self.percent

        idle_seconds = self.idle_seconds

        idle_period = self.idle_period

        field_dict: dict[str, Any] = {}

        field_dict.update(
            {
                "percent": percent,
                "idle_seconds": idle_seconds,
                "idle_period": idle_period,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        d = dict(src_dict)
        percent = d.pop("percent")

        idle_seconds = d.pop("idle_seconds")

        idle_period = d.pop("idle_period")

        measured = cls(
            percent=percent,
            idle_seconds=idle_seconds,
            idle_period=idle_period,
        )

        return measured
