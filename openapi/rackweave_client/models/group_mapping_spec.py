from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeVar, cast

from attrs import define as _attrs_define

from ..models.mapped_role import MappedRole, check_mapped_role
from ..types import UNSET, Unset

T = TypeVar("T", bound="GroupMappingSpec")


@_attrs_define
class GroupMappingSpec:
    """A role to give to everyone who is in a group at the identity provider.

    Attributes:
        group (str): Exactly as the provider sends it.
        role (MappedRole | Unset):
        project (None | str | Unset): Required, except for `admin`.
    """

    group: str
    role: MappedRole | Unset = UNSET
    project: None | str | Unset = UNSET

    def to_dict(self) -> dict[str, Any]:
        group = self.group

        role: str | Unset = UNSET
        if not isinstance(self.role, Unset):
            role = self.role

        project: None | str | Unset
        if isinstance(self.project, Unset):
            project = UNSET
        else:
            project = self.project

        field_dict: dict[str, Any] = {}

        field_dict.update(
            {
                "group": group,
            }
        )
        if role is not UNSET:
            field_dict["role"] = role
        if project is not UNSET:
            field_dict["project"] = project

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        d = dict(src_dict)
        group = d.pop("group")

        _role = d.pop("role", UNSET)
        role: MappedRole | Unset
        if isinstance(_role, Unset):
            role = UNSET
        else:
            role = check_mapped_role(_role)

        def _parse_project(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        project = _parse_project(d.pop("project", UNSET))

        group_mapping_spec = cls(
            group=group,
            role=role,
            project=project,
        )

        return group_mapping_spec
