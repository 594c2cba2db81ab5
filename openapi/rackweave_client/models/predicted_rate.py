from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..models.basis import Basis, check_basis

T = TypeVar("T", bound="PredictedRate")


@_attrs_define
class PredictedRate:
    """The rate that was estimated for a run, from what was known before it started.

    Attributes:
        basis (Basis):
        rate (float):
        unit (str):
        ratio (float | None): The measured rate over this one.
        rests_on (str): Where the rate of one GPU came from.
        assumptions (list[str]):
    """

    basis: Basis
    rate: float
    unit: str
    ratio: float | None
    rests_on: str
    assumptions: list[str]
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        basis: str = self.basis

        rate = self.rate

        unit = self.unit

        ratio: float | None
        ratio = self.ratio

        rests_on = self.rests_on

        assumptions = self.assumptions

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "basis": basis,
                "rate": rate,
                "unit": unit,
                "ratio": ratio,
                "rests_on": rests_on,
                "assumptions": assumptions,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        d = dict(src_dict)
        basis = check_basis(d.pop("basis"))

        rate = d.pop("rate")

        unit = d.pop("unit")

        def _parse_ratio(data: object) -> float | None:
            if data is None:
                return data
            return cast(float | None, data)

        ratio = _parse_ratio(d.pop("ratio"))

        rests_on = d.pop("rests_on")

        assumptions = cast(list[str], d.pop("assumptions"))

        predicted_rate = cls(
            basis=basis,
            rate=rate,
            unit=unit,
            ratio=ratio,
            rests_on=rests_on,
            assumptions=assumptions,
        )

        predicted_rate.additional_properties = d
        return predicted_rate

    @property
    def additional_keys(self) -> list[str]:
        return list(self.additional_properties.keys())

    def __getitem__(self, key: str) -> Any:
        return self.additional_properties[key]

    def __setitem__(self, key: str, value: Any) -> None:
        self.additional_properties[key] = value

    def __delitem__(self, key: str) -> None:
        del self.additional_properties[key]

    def __contains__(self, key: str) -> bool:
        return key in self.additional_properties
