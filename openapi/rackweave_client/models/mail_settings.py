from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..models.notification_kind import NotificationKind, check_notification_kind

T = TypeVar("T", bound="MailSettings")


@_attrs_define
class MailSettings:
    """Which mail a person gets.

    Attributes:
        user (str):
        email (None | str):
        muted (list[NotificationKind]):
        site_sends_mail (bool): Whether an admin has set up an e-mail route.
    """

    user: str
    email: None | str
    muted: list[NotificationKind]
    site_sends_mail: bool
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        user = self.user

        email: None | str
        email = self.email

        muted = []
        for muted_item_data in self.muted:
            muted_item: str = muted_item_data
            muted.append(muted_item)

        site_sends_mail = self.site_sends_mail

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "user": user,
                "email": email,
                "muted": muted,
                "site_sends_mail": site_sends_mail,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        d = dict(src_dict)
        user = d.pop("user")

        def _parse_email(data: object) -> None | str:
            if data is None:
                return data
            return cast(None | str, data)

        email = _parse_email(d.pop("email"))

        muted = []
        _muted = d.pop("muted")
        for muted_item_data in _muted:
            muted_item = check_notification_kind(muted_item_data)

            muted.append(muted_item)

        site_sends_mail = d.pop("site_sends_mail")

        mail_settings = cls(
            user=user,
            email=email,
            muted=muted,
            site_sends_mail=site_sends_mail,
        )

        mail_settings.additional_properties = d
        return mail_settings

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
