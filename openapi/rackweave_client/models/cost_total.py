from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

T = TypeVar("T", bound="CostTotal")


@_attrs_define
class CostTotal:
    """The exact sum of some lines.

    Attributes:
        gpu_hours (str):
        cost (None | str): Of the lines that have a price. Null if none has.
        unpriced_hours (str): Device-hours of any kind that `cost` leaves out.
    """

    gpu_hours: str
    cost: None | str
    unpriced_hours: str
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        gpu_hours = self.gpu_hours

        cost: None | str
        cost = self.cost

        unpriced_hours = self.unpriced_hours

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "gpu_hours": gpu_hours,
                "cost": cost,
                "unpriced_hours": unpriced_hours,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        d = dict(src_dict)
        gpu_hours = d.pop("gpu_hours")

        def _parse_cost(data: object) -> None | str:
            if data is None:
                return data
            return cast(None | str, data)

        cost = _parse_cost(d.pop("cost"))

        unpriced_hours = d.pop("unpriced_hours")

        cost_total = cls(
            gpu_hours=gpu_hours,
            cost=cost,
            unpriced_hours=unpriced_hours,
        )

        cost_total.additional_properties = d
        return cost_total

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
