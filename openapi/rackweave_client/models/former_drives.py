from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar

from attrs import define as _attrs_define
from attrs import field as _attrs_field

if TYPE_CHECKING:
    from ..models.former_drive import FormerDrive


T = TypeVar("T", bound="FormerDrives")


@_attrs_define
class FormerDrives:
    """The drives that a composition gave up, in a resize or at its end.

    Attributes:
        composition_id (str):
        drives (list[FormerDrive]):
    """

    composition_id: str
    drives: list[FormerDrive]
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        composition_id = self.composition_id

        drives = []
        for drives_item_data in self.drives:
            drives_item = drives_item_data.to_dict()
            drives.append(drives_item)

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "composition_id": composition_id,
                "drives": drives,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.former_drive import FormerDrive  # noqa: PLC0415

        d = dict(src_dict)
        composition_id = d.pop("composition_id")

        drives = []
        _drives = d.pop("drives")
        for drives_item_data in _drives:
            drives_item = FormerDrive.from_dict(drives_item_data)

            drives.append(drives_item)

        former_drives = cls(
            composition_id=composition_id,
            drives=drives,
        )

        former_drives.additional_properties = d
        return former_drives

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
