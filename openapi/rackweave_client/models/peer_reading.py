from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeVar

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..types import UNSET, Unset

T = TypeVar("T", bound="PeerReading")


@_attrs_define
class PeerReading:
    """A direct copy from one GPU to another. They are given as positions in `gpu_readings`.

    Attributes:
        source (int):
        target (int):
        gbytes_per_s (float):
        nvlink (bool | Unset):  Default: False.
        corrupts (bool | Unset):  Default: False.
    """

    source: int
    target: int
    gbytes_per_s: float
    nvlink: bool | Unset = False
    corrupts: bool | Unset = False
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        source = self.source

        target = self.target

        gbytes_per_s = self.gbytes_per_s

        nvlink = self.nvlink

        corrupts = self.corrupts

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "source": source,
                "target": target,
                "gbytes_per_s": gbytes_per_s,
            }
        )
        if nvlink is not UNSET:
            field_dict["nvlink"] = nvlink
        if corrupts is not UNSET:
            field_dict["corrupts"] = corrupts

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        d = dict(src_dict)
        source = d.pop("source")

        target = d.pop("target")

        gbytes_per_s = d.pop("gbytes_per_s")

        nvlink = d.pop("nvlink", UNSET)

        corrupts = d.pop("corrupts", UNSET)

        peer_reading = cls(
            source=source,
            target=target,
            gbytes_per_s=gbytes_per_s,
            nvlink=nvlink,
            corrupts=corrupts,
        )

        peer_reading.additional_properties = d
        return peer_reading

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
