from __future__ import annotations

import datetime
from collections.abc import Mapping
from typing import Any, TypeVar

from attrs import define as _attrs_define
from attrs import field as _attrs_field

T = TypeVar("T", bound="ReleaseWarning")


@_attrs_define
class ReleaseWarning:
    """A warning that the composition will be released, for the terminals of its people.

    Attributes:
        id (str): Differs for each warning, so that each is shown once.
        cause (str): `lease` or `idle`.
        release_at (datetime.datetime):
    """

    id: str
    cause: str
    release_at: datetime.datetime
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        id = self.id

        cause = self.cause

        release_at = self.release_at.isoformat()

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "id": id,
                "cause": cause,
                "release_at": release_at,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        d = dict(src_dict)
        id = d.pop("id")

        cause = d.pop("cause")

        release_at = datetime.datetime.fromisoformat(d.pop("release_at"))

        release_warning = cls(
            id=id,
            cause=cause,
            release_at=release_at,
        )

        release_warning.additional_properties = d
        return release_warning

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
