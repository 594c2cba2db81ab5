from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

T = TypeVar("T", bound="LoginPerson")


@_attrs_define
class LoginPerson:
    """A person who may log in.

    Attributes:
        id (str):
        name (str):
        keys (list[str]):
        directory_account (None | str):
    """

    id: str
    name: str
    keys: list[str]
    directory_account: None | str
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        id = self.id

        name = self.name

        keys = self.keys

        directory_account: None | str
        directory_account = self.directory_account

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "id": id,
                "name": name,
                "keys": keys,
                "directory_account": directory_account,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        d = dict(src_dict)
        id = d.pop("id")

        name = d.pop("name")

        keys = cast(list[str], d.pop("keys"))

        def _parse_directory_account(data: object) -> None | str:
            if data is None:
                return data
            return cast(None | str, data)

        directory_account = _parse_directory_account(d.pop("directory_account"))

        login_person = cls(
            id=id,
            name=name,
            keys=keys,
            directory_account=directory_account,
        )

        login_person.additional_properties = d
        return login_person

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
