from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeVar, cast

from attrs import define as _attrs_define

from ..models.role import Role, check_role
from ..types import UNSET, Unset

T = TypeVar("T", bound="TokenSpec")


@_attrs_define
class TokenSpec:
    """A token to issue.

    Attributes:
        name (str): Shown in the event history as the actor.
        role (Role):
        project (None | str | Unset): Required for a member. Limits a viewer to that project.
        host (None | str | Unset): Required for an agent.
        fabric (None | str | Unset): Settles an ambiguous `host`.
    """

    name: str
    role: Role
    project: None | str | Unset = UNSET
    host: None | str | Unset = UNSET
    fabric: None | str | Unset = UNSET

    def to_dict(self) -> dict[str, Any]:
        name = self.name

        role: str = self.role

        project: None | str | Unset
        if isinstance(self.project, Unset):
            project = UNSET
        else:
            project = self.project

        host: None | str | Unset
        if isinstance(self.host, Unset):
            host = UNSET
        else:
            host = self.host

        fabric: None | str | Unset
        if isinstance(self.fabric, Unset):
            fabric = UNSET
        else:
            fabric = self.fabric

        field_dict: dict[str, Any] = {}

        field_dict.update(
            {
                "name": name,
                "role": role,
            }
        )
        if project is not UNSET:
            field_dict["project"] = project
        if host is not UNSET:
            field_dict["host"] = host
        if fabric is not UNSET:
            field_dict["fabric"] = fabric

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        d = dict(src_dict)
        name = d.pop("name")

        role = check_role(d.pop("role"))

        def _parse_project(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        project = _parse_project(d.pop("project", UNSET))

        def _parse_host(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        host = _parse_host(d.pop("host", UNSET))

        def _parse_fabric(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        fabric = _parse_fabric(d.pop("fabric", UNSET))

        token_spec = cls(
            name=name,
            role=role,
            project=project,
            host=host,
            fabric=fabric,
        )

        return token_spec
