from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar, cast

from attrs import define as _attrs_define

from ..types import UNSET, Unset

if TYPE_CHECKING:
    from ..models.user_project_spec import UserProjectSpec


T = TypeVar("T", bound="UserUpdate")


@_attrs_define
class UserUpdate:
    """Changes to a person. Omitted fields are unchanged.

    Attributes:
        email (None | str | Unset): Null takes it away.
        admin (bool | None | Unset):
        projects (list[UserProjectSpec] | None | Unset): The whole new list.
        directory_account (None | str | Unset): Their account on the hosts that use the site's own directory. Null takes
            it away.
    """

    email: None | str | Unset = UNSET
    admin: bool | None | Unset = UNSET
    projects: list[UserProjectSpec] | None | Unset = UNSET
    directory_account: None | str | Unset = UNSET

    def to_dict(self) -> dict[str, Any]:
        email: None | str | Unset
        if isinstance(self.email, Unset):
            email = UNSET
        else:
            email = self.email

        admin: bool | None | Unset
        if isinstance(self.admin, Unset):
            admin = UNSET
        else:
            admin = self.admin

        projects: list[dict[str, Any]] | None | Unset
        if isinstance(self.projects, Unset):
            projects = UNSET
        elif isinstance(self.projects, list):
            projects = []
            for projects_type_0_item_data in self.projects:
                projects_type_0_item = projects_type_0_item_data.to_dict()
                projects.append(projects_type_0_item)

        else:
            projects = self.projects

        directory_account: None | str | Unset
        if isinstance(self.directory_account, Unset):
            directory_account = UNSET
        else:
            directory_account = self.directory_account

        field_dict: dict[str, Any] = {}

        field_dict.update({})
        if email is not UNSET:
            field_dict["email"] = email
        if admin is not UNSET:
            field_dict["admin"] = admin
        if projects is not UNSET:
            field_dict["projects"] = projects
        if directory_account is not UNSET:
            field_dict["directory_account"] = directory_account

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.user_project_spec import UserProjectSpec  # noqa: PLC0415

        d = dict(src_dict)

        def _parse_email(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        email = _parse_email(d.pop("email", UNSET))

        def _parse_admin(data: object) -> bool | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(bool | None | Unset, data)

        admin = _parse_admin(d.pop("admin", UNSET))

        def _parse_projects(data: object) -> list[UserProjectSpec] | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, list):
                    raise TypeError()
                projects_type_0 = []
                _projects_type_0 = data
                for projects_type_0_item_data in _projects_type_0:
                    projects_type_0_item = UserProjectSpec.from_dict(projects_type_0_item_data)

                    projects_type_0.append(projects_type_0_item)

                return projects_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(list[UserProjectSpec] | None | Unset, data)

        projects = _parse_projects(d.pop("projects", UNSET))

        def _parse_directory_account(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        directory_account = _parse_directory_account(d.pop("directory_account", UNSET))

        user_update = cls(
            email=email,
            admin=admin,
            projects=projects,
            directory_account=directory_account,
        )

        return user_update
