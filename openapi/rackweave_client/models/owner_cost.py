from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

T = TypeVar("T", bound="OwnerCost")


@_attrs_define
class OwnerCost:
    """The sum of one owner's lines in one project.

    Attributes:
        gpu_hours (str):
        cost (None | str): Of the lines that have a price. Null if none has.
        unpriced_hours (str): Device-hours of any kind that `cost` leaves out.
        owner (None | str): The person whose it is. Null if it is the whole project's.
    """

    gpu_hours: str
    cost: None | str
    unpriced_hours: str
    owner: None | str
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        gpu_hours = self.gpu_hours

        cost: None | str
        cost = self.cost

        unpriced_hours = self.unpriced_hours

        owner: None | str
        owner = self.owner

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "gpu_hours": gpu_hours,
                "cost": cost,
                "unpriced_hours": unpriced_hours,
                "owner": owner,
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

        def _parse_owner(data: object) -> None | str:
            if data is None:
                return data
            return cast(None | str, data)

        owner = _parse_owner(d.pop("owner"))

        owner_cost = cls(
            gpu_hours=gpu_hours,
            cost=cost,
            unpriced_hours=unpriced_hours,
            owner=owner,
        )

        owner_cost.additional_properties = d
        return owner_cost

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
