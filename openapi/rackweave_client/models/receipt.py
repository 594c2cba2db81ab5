from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..types import UNSET, Unset

if TYPE_CHECKING:
    from ..models.endpoint import Endpoint


T = TypeVar("T", bound="Receipt")


@_attrs_define
class Receipt:
    """The answer to a report.

    Attributes:
        stop (bool): The agent must end the run, and then report an error.
        meeting (Endpoint | None | Unset): The first node's endpoint, once every node is prepared.
        lease_seconds_left (float | None | Unset): For a user's job whose composition has a lease.
    """

    stop: bool
    meeting: Endpoint | None | Unset = UNSET
    lease_seconds_left: float | None | Unset = UNSET
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        from ..models.endpoint import Endpoint  # noqa: PLC0415

        stop = self.stop

        meeting: dict[str, Any] | None | Unset
        if isinstance(self.meeting, Unset):
            meeting = UNSET
        elif isinstance(self.meeting, Endpoint):
            meeting = self.meeting.to_dict()
        else:
            meeting = self.meeting

        lease_seconds_left: float | None | Unset
        if isinstance(self.lease_seconds_left, Unset):
            lease_seconds_left = UNSET
        else:
            lease_seconds_left = self.lease_seconds_left

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "stop": stop,
            }
        )
        if meeting is not UNSET:
            field_dict["meeting"] = meeting
        if lease_seconds_left is not UNSET:
            field_dict["lease_seconds_left"] = lease_seconds_left

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.endpoint import Endpoint  # noqa: PLC0415

        d = dict(src_dict)
        stop = d.pop("stop")

        def _parse_meeting(data: object) -> Endpoint | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                meeting_type_0 = Endpoint.from_dict(data)

                return meeting_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(Endpoint | None | Unset, data)

        meeting = _parse_meeting(d.pop("meeting", UNSET))

        def _parse_lease_seconds_left(data: object) -> float | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(float | None | Unset, data)

        lease_seconds_left = _parse_lease_seconds_left(d.pop("lease_seconds_left", UNSET))

        receipt = cls(
            stop=stop,
            meeting=meeting,
            lease_seconds_left=lease_seconds_left,
        )

        receipt.additional_properties = d
        return receipt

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
