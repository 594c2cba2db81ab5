from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeVar

from attrs import define as _attrs_define

from ..models.notification_kind import NotificationKind, check_notification_kind
from ..types import UNSET, Unset

T = TypeVar("T", bound="MailSettingsUpdate")


@_attrs_define
class MailSettingsUpdate:
    """Kinds of mail to turn off or on. The other kinds are unchanged.

    Attributes:
        mute (list[NotificationKind] | Unset):
        unmute (list[NotificationKind] | Unset):
    """

    mute: list[NotificationKind] | Unset = UNSET
    unmute: list[NotificationKind] | Unset = UNSET

    def to_dict(self) -> dict[str, Any]:
        mute: list[str] | Unset = UNSET
        if not isinstance(self.mute, Unset):
            mute = []
            for mute_item_data in self.mute:
                mute_item: str = mute_item_data
                mute.append(mute_item)

        unmute: list[str] | Unset = UNSET
        if not isinstance(self.unmute, Unset):
            unmute = []
            for unmute_item_data in self.unmute:
                unmute_item: str = unmute_item_data
                unmute.append(unmute_item)

        field_dict: dict[str, Any] = {}

        field_dict.update({})
        if mute is not UNSET:
            field_dict["mute"] = mute
        if unmute is not UNSET:
            field_dict["unmute"] = unmute

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        d = dict(src_dict)
        _mute = d.pop("mute", UNSET)
        mute: list[NotificationKind] | Unset = UNSET
        if _mute is not UNSET:
            mute = []
            for mute_item_data in _mute:
                mute_item = check_notification_kind(mute_item_data)

                mute.append(mute_item)

        _unmute = d.pop("unmute", UNSET)
        unmute: list[NotificationKind] | Unset = UNSET
        if _unmute is not UNSET:
            unmute = []
            for unmute_item_data in _unmute:
                unmute_item = check_notification_kind(unmute_item_data)

                unmute.append(unmute_item)

        mail_settings_update = cls(
            mute=mute,
            unmute=unmute,
        )

        return mail_settings_update
