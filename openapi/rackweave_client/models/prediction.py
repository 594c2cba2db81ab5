from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeVar

from attrs import define as _attrs_define

T = TypeVar("T", bound="Prediction")


@_attrs_define
class Prediction:
    """What advice estimated for a job. It is only shown, beside what is measured.

    Attributes:
        rate (float):
        unit (str):
        seconds (float):
    """

    rate: float
    unit: str
    seconds: float

    def to_dict(self) -> dict[str, Any]:
        rate = self.rate

        unit = self.unit

        seconds = self.seconds

        field_dict: dict[str, Any] = {}

        field_dict.update(
            {
                "rate": rate,
                "unit": unit,
                "seconds": seconds,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        d = dict(src_dict)
        rate = d.pop("rate")

        unit = d.pop("unit")

        seconds = d.pop("seconds")

        prediction = cls(
            rate=rate,
            unit=unit,
            seconds=seconds,
        )

        return prediction
