from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

T = TypeVar("T", bound="ImportedColumn")


@_attrs_define
class ImportedColumn:
    """A column of the sheet. With neither `matches` nor `label`, it was ignored.

    Attributes:
        worksheet (None | str): Null in CSV.
        column (str): Its letter.
        heading (str):
        matches (None | str): `serial` or `name`, if it finds a row's device.
        label (None | str): The key of the label that it sets.
    """

    worksheet: None | str
    column: str
    heading: str
    matches: None | str
    label: None | str
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        worksheet: None | str
        worksheet = self.worksheet

        column = self.column

        heading = self.heading

        matches: None | str
        matches = self.matches

        label: None | str
        label = self.label

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "worksheet": worksheet,
                "column": column,
                "heading": heading,
                "matches": matches,
                "label": label,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        d = dict(src_dict)

        def _parse_worksheet(data: object) -> None | str:
            if data is None:
                return data
            return cast(None | str, data)

        worksheet = _parse_worksheet(d.pop("worksheet"))

        column = d.pop("column")

        heading = d.pop("heading")

        def _parse_matches(data: object) -> None | str:
            if data is None:
                return data
            return cast(None | str, data)

        matches = _parse_matches(d.pop("matches"))

        def _parse_label(data: object) -> None | str:
            if data is None:
                return data
            return cast(None | str, data)

        label = _parse_label(d.pop("label"))

        imported_column = cls(
            worksheet=worksheet,
            column=column,
            heading=heading,
            matches=matches,
            label=label,
        )

        imported_column.additional_properties = d
        return imported_column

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
