from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeVar

from attrs import define as _attrs_define
from attrs import field as _attrs_field

T = TypeVar("T", bound="TrialStep")


@_attrs_define
class TrialStep:
    """How long one kind of step took, by the server's clock.

    Attributes:
        action (str): Such as `observe`, `attach`, `release` or `erase`.
        count (int):
        median_seconds (float):
        longest_seconds (float):
    """

    action: str
    count: int
    median_seconds: float
    longest_seconds: float
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        action = self.action

        count = self.count

        median_seconds = self.median_seconds

        longest_seconds = self.longest_seconds

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "action": action,
                "count": count,
                "median_seconds": median_seconds,
                "longest_seconds": longest_seconds,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        d = dict(src_dict)
        action = d.pop("action")

        count = d.pop("count")

        median_seconds = d.pop("median_seconds")

        longest_seconds = d.pop("longest_seconds")

        trial_step = cls(
            action=action,
            count=count,
            median_seconds=median_seconds,
            longest_seconds=longest_seconds,
        )

        trial_step.additional_properties = d
        return trial_step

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
