from __future__ import annotations

import datetime
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..types import UNSET, Unset

if TYPE_CHECKING:
    from ..models.user_project import UserProject


T = TypeVar("T", bound="User")


@_attrs_define
class User:
    """A person who can sign in and own work.

    Attributes:
        id (str):
        name (str):
        email (None | str): Shown only to the person and to admins.
        admin (bool):
        projects (list[UserProject]): Only those that the caller may see.
        created_at (datetime.datetime):
        disabled_at (datetime.datetime | None):
        directory_account (None | str | Unset): Their account on the hosts that use the site's own directory.
        suspended_at (datetime.datetime | None | Unset): Set by a restore. They cannot sign in until they are enabled.
        provider (None | str | Unset): The identity provider that they sign in through.
        sign_in_by (datetime.datetime | None | Unset): From then on their tokens are refused, until they sign in through
            the provider again. Null if its groups give them nothing.
    """

    id: str
    name: str
    email: None | str
    admin: bool
    projects: list[UserProject]
    created_at: datetime.datetime
    disabled_at: datetime.datetime | None
    directory_account: None | str | Unset = UNSET
    suspended_at: datetime.datetime | None | Unset = UNSET
    provider: None | str | Unset = UNSET
    sign_in_by: datetime.datetime | None | Unset = UNSET
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        id = self.id

        name = self.name

        email: None | str
        email = self.email

        admin = self.admin

        projects = []
        for projects_item_data in self.projects:
            projects_item = projects_item_data.to_dict()
            projects.append(projects_item)

        created_at = self.created_at.isoformat()

        disabled_at: None | str
        if isinstance(self.disabled_at, datetime.datetime):
            disabled_at = self.disabled_at.isoformat()
        else:
            disabled_at = self.disabled_at

        directory_account: None | str | Unset
        if isinstance(self.directory_account, Unset):
            directory_account = UNSET
        else:
            directory_account = self.directory_account

        suspended_at: None | str | Unset
        if isinstance(self.suspended_at, Unset):
            suspended_at = UNSET
        elif isinstance(self.suspended_at, datetime.datetime):
            suspended_at = self.suspended_at.isoformat()
        else:
            suspended_at = self.suspended_at

        provider: None | str | Unset
        if isinstance(self.provider, Unset):
            provider = UNSET
        else:
            provider = self.provider

        sign_in_by: None | str | Unset
        if isinstance(self.sign_in_by, Unset):
            sign_in_by = UNSET
        elif isinstance(self.sign_in_by, datetime.datetime):
            sign_in_by = self.sign_in_by.isoformat()
        else:
            sign_in_by = self.sign_in_by

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "id": id,
                "name": name,
                "email": email,
                "admin": admin,
                "projects": projects,
                "created_at": created_at,
                "disabled_at": disabled_at,
            }
        )
        if directory_account is not UNSET:
            field_dict["directory_account"] = directory_account
        if suspended_at is not UNSET:
            field_dict["suspended_at"] = suspended_at
        if provider is not UNSET:
            field_dict["provider"] = provider
        if sign_in_by is not UNSET:
            field_dict["sign_in_by"] = sign_in_by

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.user_project import UserProject  # noqa: PLC0415

        d = dict(src_dict)
        id = d.pop("id")

        name = d.pop("name")

        def _parse_email(data: object) -> None | str:
            if data is None:
                return data
            return cast(None | str, data)

        email = _parse_email(d.pop("email"))

        admin = d.pop("admin")

        projects = []
        _projects = d.pop("projects")
        for projects_item_data in _projects:
            projects_item = UserProject.from_dict(projects_item_data)

            projects.append(projects_item)

        created_at = datetime.datetime.fromisoformat(d.pop("created_at"))

        def _parse_disabled_at(data: object) -> datetime.datetime | None:
            if data is None:
                return data
            try:
                if not isinstance(data, str):
                    raise TypeError()
                disabled_at_type_0 = datetime.datetime.fromisoformat(data)

                return disabled_at_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(datetime.datetime | None, data)

        disabled_at = _parse_disabled_at(d.pop("disabled_at"))

        def _parse_directory_account(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        directory_account = _parse_directory_account(d.pop("directory_account", UNSET))

        def _parse_suspended_at(data: object) -> datetime.datetime | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, str):
                    raise TypeError()
                suspended_at_type_0 = datetime.datetime.fromisoformat(data)

                return suspended_at_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(datetime.datetime | None | Unset, data)

        suspended_at = _parse_suspended_at(d.pop("suspended_at", UNSET))

        def _parse_provider(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        provider = _parse_provider(d.pop("provider", UNSET))

        def _parse_sign_in_by(data: object) -> datetime.datetime | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, str):
                    raise TypeError()
                sign_in_by_type_0 = datetime.datetime.fromisoformat(data)

                return sign_in_by_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(datetime.datetime | None | Unset, data)

        sign_in_by = _parse_sign_in_by(d.pop("sign_in_by", UNSET))

        user = cls(
            id=id,
            name=name,
            email=email,
            admin=admin,
            projects=projects,
            created_at=created_at,
            disabled_at=disabled_at,
            directory_account=directory_account,
            suspended_at=suspended_at,
            provider=provider,
            sign_in_by=sign_in_by,
        )

        user.additional_properties = d
        return user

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
