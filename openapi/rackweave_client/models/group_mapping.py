from __future__ import annotations

import datetime
from collections.abc import Mapping
from typing import Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..models.mapped_role import MappedRole, check_mapped_role

T = TypeVar("T", bound="GroupMapping")


@_attrs_define
class GroupMapping:
    """A role that a group at the identity provider gives.

    Attributes:
        id (str):
        group (str):
        role (MappedRole):
        project (None | str):
        created_at (datetime.datetime):
    """

    id: str
    group: str
    role: MappedRole
    project: None | str
    created_at: datetime.datetime
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        id = self.id

        group = self.group

        role: str = self.role

        project: None | str
        project = self.project

        created_at = self.created_at.isoformat()

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "id": id,
                "group": group,
                "role": role,
                "project": project,
                "created_at": created_at,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        d = dict(src_dict)
        id = d.pop("id")

        group = d.pop("group")

        role = check_mapped_role(d.pop("role"))

        def _parse_project(data: object) -> None | str:
            if data is None:
                return data
            return cast(None | str, data)

        project = _parse_project(d.pop("project"))

        created_at = datetime.datetime.fromisoformat(d.pop("created_at"))

        group_mapping = cls(
            id=id,
            group=group,
            role=role,
            project=project,
            created_at=created_at,
        )

        group_mapping.additional_properties = d
        return group_mapping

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
