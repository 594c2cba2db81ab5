from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeVar

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..models.project_role import ProjectRole, check_project_role

T = TypeVar("T", bound="UserProject")


@_attrs_define
class UserProject:
    """A project that a person is in.

    Attributes:
        project (str):
        role (ProjectRole):
        from_provider (bool): Whether a group at the identity provider gave it.
    """

    project: str
    role: ProjectRole
    from_provider: bool
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        project = self.project

        role: str = self.role

        from_provider = self.from_provider

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "project": project,
                "role": role,
                "from_provider": from_provider,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        d = dict(src_dict)
        project = d.pop("project")

        role = check_project_role(d.pop("role"))

        from_provider = d.pop("from_provider")

        user_project = cls(
            project=project,
            role=role,
            from_provider=from_provider,
        )

        user_project.additional_properties = d
        return user_project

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
