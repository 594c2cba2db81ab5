from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeVar

from attrs import define as _attrs_define

from ..models.project_role import ProjectRole, check_project_role
from ..types import UNSET, Unset

T = TypeVar("T", bound="MemberSpec")


@_attrs_define
class MemberSpec:
    """A person's role in a project. A lead also manages its members and their work.

    Attributes:
        role (ProjectRole | Unset):
    """

    role: ProjectRole | Unset = UNSET

    def to_dict(self) -> dict[str, Any]:
        role: str | Unset = UNSET
        if not isinstance(self.role, Unset):
            role = self.role

        field_dict: dict[str, Any] = {}

        field_dict.update({})
        if role is not UNSET:
            field_dict["role"] = role

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        d = dict(src_dict)
        _role = d.pop("role", UNSET)
        role: ProjectRole | Unset
        if isinstance(_role, Unset):
            role = UNSET
        else:
            role = check_project_role(_role)

        member_spec = cls(
            role=role,
        )

        return member_spec
