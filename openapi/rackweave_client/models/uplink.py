from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

T = TypeVar("T", bound="Uplink")


@_attrs_define
class Uplink:
    """The link from a PCIe switch to the one above it.

    Attributes:
        switch (str):
        parent (str):
        gbytes_per_s (float | None): One way. Null is unknown.
    """

    switch: str
    parent: str
    gbytes_per_s: float | None
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        switch = self.switch

        parent = self.parent

        gbytes_per_s: float | None
        gbytes_per_s = self.gbytes_per_s

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "switch": switch,
                "parent": parent,
                "gbytes_per_s": gbytes_per_s,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        d = dict(src_dict)
        switch = d.pop("switch")

        parent = d.pop("parent")

        def _parse_gbytes_per_s(data: object) -> float | None:
            if data is None:
                return data
            return cast(float | None, data)

        gbytes_per_s = _parse_gbytes_per_s(d.pop("gbytes_per_s"))

        uplink = cls(
            switch=switch,
            parent=parent,
            gbytes_per_s=gbytes_per_s,
        )

        uplink.additional_properties = d
        return uplink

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
