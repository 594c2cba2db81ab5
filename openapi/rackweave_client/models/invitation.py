from __future__ import annotations

import datetime
from collections.abc import Mapping
from typing import Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

T = TypeVar("T", bound="Invitation")


@_attrs_define
class Invitation:
    """A link that signs a person in once.

    Attributes:
        user (str):
        expires_at (datetime.datetime):
        secret_link (None | str): Shown this once and never stored, so null when a request is replayed.
    """

    user: str
    expires_at: datetime.datetime
    secret_link: None | str
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        user = self.user

        expires_at = self.expires_at.isoformat()

        secret_link: None | str
        secret_link = self.secret_link

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "user": user,
                "expires_at": expires_at,
                "secret_link": secret_link,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        d = dict(src_dict)
        user = d.pop("user")

        expires_at = datetime.datetime.fromisoformat(d.pop("expires_at"))

        def _parse_secret_link(data: object) -> None | str:
            if data is None:
                return data
            return cast(None | str, data)

        secret_link = _parse_secret_link(d.pop("secret_link"))

        invitation = cls(
            user=user,
            expires_at=expires_at,
            secret_link=secret_link,
        )

        invitation.additional_properties = d
        return invitation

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
