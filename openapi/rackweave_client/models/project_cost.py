from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

if TYPE_CHECKING:
    from ..models.owner_cost import OwnerCost


T = TypeVar("T", bound="ProjectCost")


@_attrs_define
class ProjectCost:
    """The sum of one project's lines.

    Attributes:
        gpu_hours (str):
        cost (None | str): Of the lines that have a price. Null if none has.
        unpriced_hours (str): Device-hours of any kind that `cost` leaves out.
        project (str):
        owners (list[OwnerCost]):
    """

    gpu_hours: str
    cost: None | str
    unpriced_hours: str
    project: str
    owners: list[OwnerCost]
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        gpu_hours = self.gpu_hours

        cost: None | str
        cost = self.cost

        unpriced_hours = self.unpriced_hours

        project = self.project

        owners = []
        for owners_item_data in self.owners:
            owners_item = owners_item_data.to_dict()
            owners.append(owners_item)

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "gpu_hours": gpu_hours,
                "cost": cost,
                "unpriced_hours": unpriced_hours,
                "project": project,
                "owners": owners,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.owner_cost import OwnerCost  # noqa: PLC0415

        d = dict(src_dict)
        gpu_hours = d.pop("gpu_hours")

        def _parse_cost(data: object) -> None | str:
            if data is None:
                return data
            return cast(None | str, data)

        cost = _parse_cost(d.pop("cost"))

        unpriced_hours = d.pop("unpriced_hours")

        project = d.pop("project")

        owners = []
        _owners = d.pop("owners")
        for owners_item_data in _owners:
            owners_item = OwnerCost.from_dict(owners_item_data)

            owners.append(owners_item)

        project_cost = cls(
            gpu_hours=gpu_hours,
            cost=cost,
            unpriced_hours=unpriced_hours,
            project=project,
            owners=owners,
        )

        project_cost.additional_properties = d
        return project_cost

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
