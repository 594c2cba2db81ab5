from __future__ import annotations

import datetime
from collections.abc import Mapping
from typing import Any, TypeVar, cast

from attrs import define as _attrs_define

from ..models.role import Role, check_role
from ..types import UNSET, Unset

T = TypeVar("T", bound="TokenSpec")


@_attrs_define
class TokenSpec:
    """A token to issue: with a `role` for a project, a host or the site, or else for a person.

    Attributes:
        name (str): The actor in the event history, unless it is a person's token.
        role (None | Role | Unset):
        user (None | str | Unset): The person that it acts as, or `me`. It has no `role` then.
        expires_at (datetime.datetime | None | Unset): Default: never. A token that a person who is no admin makes lasts
            90 days by default, and a year at most.
        project (None | str | Unset): Required for a member. Limits a viewer to that project.
        host (None | str | Unset): Required for an agent.
        fabric (None | str | Unset): Settles an ambiguous `host`.
    """

    name: str
    role: None | Role | Unset = UNSET
    user: None | str | Unset = UNSET
    expires_at: datetime.datetime | None | Unset = UNSET
    project: None | str | Unset = UNSET
    host: None | str | Unset = UNSET
    fabric: None | str | Unset = UNSET

    def to_dict(self) -> dict[str, Any]:
        name = self.name

        role: None | str | Unset
        if isinstance(self.role, Unset):
            role = UNSET
        elif isinstance(self.role, str):
            role = self.role
        else:
            role = self.role

        user: None | str | Unset
        if isinstance(self.user, Unset):
            user = UNSET
        else:
            user = self.user

        expires_at: None | str | Unset
        if isinstance(self.expires_at, Unset):
            expires_at = UNSET
        elif isinstance(self.expires_at, datetime.datetime):
            expires_at = self.expires_at.isoformat()
        else:
            expires_at = self.expires_at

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
            }
        )
        if role is not UNSET:
            field_dict["role"] = role
        if user is not UNSET:
            field_dict["user"] = user
        if expires_at is not UNSET:
            field_dict["expires_at"] = expires_at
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

        def _parse_role(data: object) -> None | Role | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, str):
                    raise TypeError()
                role_type_0 = check_role(data)

                return role_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(None | Role | Unset, data)

        role = _parse_role(d.pop("role", UNSET))

        def _parse_user(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        user = _parse_user(d.pop("user", UNSET))

        def _parse_expires_at(data: object) -> datetime.datetime | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, str):
                    raise TypeError()
                expires_at_type_0 = datetime.datetime.fromisoformat(data)

                return expires_at_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(datetime.datetime | None | Unset, data)

        expires_at = _parse_expires_at(d.pop("expires_at", UNSET))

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
            user=user,
            expires_at=expires_at,
            project=project,
            host=host,
            fabric=fabric,
        )

        return token_spec
