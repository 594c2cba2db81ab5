from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar

from attrs import define as _attrs_define
from attrs import field as _attrs_field

if TYPE_CHECKING:
    from ..models.token_work import TokenWork
    from ..models.user import User


T = TypeVar("T", bound="UserWork")


@_attrs_define
class UserWork:
    """A person, with the work that a change to their access cancelled, and what they still hold.

    Attributes:
        user (User): A person who can sign in and own work.
        cancelled (list[TokenWork]): What they had queued, and their sweeps.
        holds (list[TokenWork]): Their compositions, running benchmarks, volumes and kept drives.
    """

    user: User
    cancelled: list[TokenWork]
    holds: list[TokenWork]
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        user = self.user.to_dict()

        cancelled = []
        for cancelled_item_data in self.cancelled:
            cancelled_item = cancelled_item_data.to_dict()
            cancelled.append(cancelled_item)

        holds = []
        for holds_item_data in self.holds:
            holds_item = holds_item_data.to_dict()
            holds.append(holds_item)

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "user": user,
                "cancelled": cancelled,
                "holds": holds,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.token_work import TokenWork  # noqa: PLC0415
        from ..models.user import User  # noqa: PLC0415

        d = dict(src_dict)
        user = User.from_dict(d.pop("user"))

        cancelled = []
        _cancelled = d.pop("cancelled")
        for cancelled_item_data in _cancelled:
            cancelled_item = TokenWork.from_dict(cancelled_item_data)

            cancelled.append(cancelled_item)

        holds = []
        _holds = d.pop("holds")
        for holds_item_data in _holds:
            holds_item = TokenWork.from_dict(holds_item_data)

            holds.append(holds_item)

        user_work = cls(
            user=user,
            cancelled=cancelled,
            holds=holds,
        )

        user_work.additional_properties = d
        return user_work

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
