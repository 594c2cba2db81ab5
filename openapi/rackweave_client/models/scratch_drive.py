from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeVar

from attrs import define as _attrs_define
from attrs import field as _attrs_field

T = TypeVar("T", bound="ScratchDrive")


@_attrs_define
class ScratchDrive:
    """A pooled drive that the composition has, and is keeping.

    Attributes:
        identity (str):
        may_mount (bool): Whether all that can be on it is the project's own.
        may_format (bool): Whether it was blank when the composition got it.
    """

    identity: str
    may_mount: bool
    may_format: bool
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        identity = self.identity

        may_mount = self.may_mount

        may_format = self.may_format

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "identity": identity,
                "may_mount": may_mount,
                "may_format": may_format,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        d = dict(src_dict)
        identity = d.pop("identity")

        may_mount = d.pop("may_mount")

        may_format = d.pop("may_format")

        scratch_drive = cls(
            identity=identity,
            may_mount=may_mount,
            may_format=may_format,
        )

        scratch_drive.additional_properties = d
        return scratch_drive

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
