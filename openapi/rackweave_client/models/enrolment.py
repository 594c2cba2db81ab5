from __future__ import annotations

import datetime
from collections.abc import Mapping
from typing import Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

T = TypeVar("T", bound="Enrolment")


@_attrs_define
class Enrolment:
    """An enrolment token, without its secret.

    Attributes:
        id (str):
        waiting (list[str]): The hosts that can still join with it.
        joined (list[str]): The hosts that have joined with it.
        replace (bool):
        created_by (str):
        created_at (datetime.datetime):
        expires_at (datetime.datetime):
    """

    id: str
    waiting: list[str]
    joined: list[str]
    replace: bool
    created_by: str
    created_at: datetime.datetime
    expires_at: datetime.datetime
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        id = self.id

        waiting = self.waiting

        joined = self.joined

        replace = self.replace

        created_by = self.created_by

        created_at = self.created_at.isoformat()

        expires_at = self.expires_at.isoformat()

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "id": id,
                "waiting": waiting,
                "joined": joined,
                "replace": replace,
                "created_by": created_by,
                "created_at": created_at,
                "expires_at": expires_at,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        d = dict(src_dict)
        id = d.pop("id")

        waiting = cast(list[str], d.pop("waiting"))

        joined = cast(list[str], d.pop("joined"))

        replace = d.pop("replace")

        created_by = d.pop("created_by")

        created_at = datetime.datetime.fromisoformat(d.pop("created_at"))

        expires_at = datetime.datetime.fromisoformat(d.pop("expires_at"))

        enrolment = cls(
            id=id,
            waiting=waiting,
            joined=joined,
            replace=replace,
            created_by=created_by,
            created_at=created_at,
            expires_at=expires_at,
        )

        enrolment.additional_properties = d
        return enrolment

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
