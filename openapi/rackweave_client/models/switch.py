from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

T = TypeVar("T", bound="Switch")


@_attrs_define
class Switch:
    """A PCIe switch. An expansion chassis is a switch with devices in it.

    Attributes:
        id (str):
        name (str):
        fabric (str):
        fabric_id (str):
        parent (None | str): The switch above; null at the root.
        uplink_gbytes_per_s (float | None): To the parent, one way.
        device_count (int):
    """

    id: str
    name: str
    fabric: str
    fabric_id: str
    parent: None | str
    uplink_gbytes_per_s: float | None
    device_count: int
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        id = self.id

        name = self.name

        fabric = self.fabric

        fabric_id = self.fabric_id

        parent: None | str
        parent = self.parent

        uplink_gbytes_per_s: float | None
        uplink_gbytes_per_s = self.uplink_gbytes_per_s

        device_count = self.device_count

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "id": id,
                "name": name,
                "fabric": fabric,
                "fabric_id": fabric_id,
                "parent": parent,
                "uplink_gbytes_per_s": uplink_gbytes_per_s,
                "device_count": device_count,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        d = dict(src_dict)
        id = d.pop("id")

        name = d.pop("name")

        fabric = d.pop("fabric")

        fabric_id = d.pop("fabric_id")

        def _parse_parent(data: object) -> None | str:
            if data is None:
                return data
            return cast(None | str, data)

        parent = _parse_parent(d.pop("parent"))

        def _parse_uplink_gbytes_per_s(data: object) -> float | None:
            if data is None:
                return data
            return cast(float | None, data)

        uplink_gbytes_per_s = _parse_uplink_gbytes_per_s(d.pop("uplink_gbytes_per_s"))

        device_count = d.pop("device_count")

        switch = cls(
            id=id,
            name=name,
            fabric=fabric,
            fabric_id=fabric_id,
            parent=parent,
            uplink_gbytes_per_s=uplink_gbytes_per_s,
            device_count=device_count,
        )

        switch.additional_properties = d
        return switch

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
