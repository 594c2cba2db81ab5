from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar, cast

from attrs import define as _attrs_define

from ..types import UNSET, Unset

if TYPE_CHECKING:
    from ..models.user_project_spec import UserProjectSpec


T = TypeVar("T", bound="UserSpec")


@_attrs_define
class UserSpec:
    """A person to add.

    Attributes:
        name (str): May be an e-mail address. It is kept in lower case.
        email (None | str | Unset): Default: the name, if that is one.
        admin (bool | Unset):  Default: False.
        projects (list[UserProjectSpec] | Unset):
    """

    name: str
    email: None | str | Unset = UNSET
    admin: bool | Unset = False
    projects: list[UserProjectSpec] | Unset = UNSET

    def to_dict(self) -> dict[str, Any]:
        name = self.name

        email: None | str | Unset
        if isinstance(self.email, Unset):
            email = UNSET
        else:
            email = self.email

        admin = self.admin

        projects: list[dict[str, Any]] | Unset = UNSET
        if not isinstance(self.projects, Unset):
            projects = []
            for projects_item_data in self.projects:
                projects_item = projects_item_data.to_dict()
                projects.append(projects_item)

        field_dict: dict[str, Any] = {}

        field_dict.update(
            {
                "name": name,
            }
        )
        if email is not UNSET:
            field_dict["email"] = email
        if admin is not UNSET:
            field_dict["admin"] = admin
        if projects is not UNSET:
            field_dict["projects"] = projects

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.user_project_spec import UserProjectSpec  # noqa: PLC0415

        d = dict(src_dict)
        name = d.pop("name")

        def _parse_email(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        email = _parse_email(d.pop("email", UNSET))

        admin = d.pop("admin", UNSET)

        _projects = d.pop("projects", UNSET)
        projects: list[UserProjectSpec] | Unset = UNSET
        if _projects is not UNSET:
            projects = []
            for projects_item_data in _projects:
                projects_item = UserProjectSpec.from_dict(projects_item_data)

                projects.append(projects_item)

        user_spec = cls(
            name=name,
            email=email,
            admin=admin,
            projects=projects,
        )

        return user_spec
