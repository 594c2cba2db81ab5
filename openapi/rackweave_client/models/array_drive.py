from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

T = TypeVar("T", bound="ArrayDrive")


@_attrs_define
class ArrayDrive:
    """A drive that holds parts of volumes.

    Attributes:
        id (str):
        name (str):
        capacity_gib (float):
        free_gib (float):
        problem (None | str):
    """

    id: str
    name: str
    capacity_gib: float
    free_gib: float
    problem: None | str
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        id = self.id

        name = self.name

        capacity_gib = self.capacity_gib

        free_gib = self.free_gib

        problem: None | str
        problem = self.problem

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "id": id,
                "name": name,
                "capacity_gib": capacity_gib,
                "free_gib": free_gib,
                "problem": problem,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        d = dict(src_dict)
        id = d.pop("id")

        name = d.pop("name")

        capacity_gib = d.pop("capacity_gib")

        free_gib = d.pop("free_gib")

        def _parse_problem(data: object) -> None | str:
            if data is None:
                return data
            return cast(None | str, data)

        problem = _parse_problem(d.pop("problem"))

        array_drive = cls(
            id=id,
            name=name,
            capacity_gib=capacity_gib,
            free_gib=free_gib,
            problem=problem,
        )

        array_drive.additional_properties = d
        return array_drive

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
