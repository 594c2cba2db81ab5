from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..models.device_kind import DeviceKind, check_device_kind

T = TypeVar("T", bound="CostLine")


@_attrs_define
class CostLine:
    """The hours for which one owner held devices of one model at one price.

    Attributes:
        project (str):
        owner (None | str): The person whose it is. Null if it is the whole project's.
        kind (DeviceKind):
        model (str):
        hours (str): Device-hours, to four decimal places.
        per_hour (None | str): Null if these hours have no price.
        cost (None | str): `hours` times `per_hour`, to two decimal places.
    """

    project: str
    owner: None | str
    kind: DeviceKind
    model: str
    hours: str
    per_hour: None | str
    cost: None | str
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        project = self.project

        owner: None | str
        owner = self.owner

        kind: str = self.kind

        model = self.model

        hours = self.hours

        per_hour: None | str
        per_hour = self.per_hour

        cost: None | str
        cost = self.cost

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "project": project,
                "owner": owner,
                "kind": kind,
                "model": model,
                "hours": hours,
                "per_hour": per_hour,
                "cost": cost,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        d = dict(src_dict)
        project = d.pop("project")

        def _parse_owner(data: object) -> None | str:
            if data is None:
                return data
            return cast(None | str, data)

        owner = _parse_owner(d.pop("owner"))

        kind = check_device_kind(d.pop("kind"))

        model = d.pop("model")

        hours = d.pop("hours")

        def _parse_per_hour(data: object) -> None | str:
            if data is None:
                return data
            return cast(None | str, data)

        per_hour = _parse_per_hour(d.pop("per_hour"))

        def _parse_cost(data: object) -> None | str:
            if data is None:
                return data
            return cast(None | str, data)

        cost = _parse_cost(d.pop("cost"))

        cost_line = cls(
            project=project,
            owner=owner,
            kind=kind,
            model=model,
            hours=hours,
            per_hour=per_hour,
            cost=cost,
        )

        cost_line.additional_properties = d
        return cost_line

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
