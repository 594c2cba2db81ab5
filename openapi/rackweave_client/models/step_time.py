from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeVar

from attrs import define as _attrs_define
from attrs import field as _attrs_field

T = TypeVar("T", bound="StepTime")


@_attrs_define
class StepTime:
    """Where one training step's time goes. The four parts add up to `seconds`.

    Attributes:
        seconds (float):
        compute_seconds (float): What one GPU alone would take.
        straggler_seconds (float): Waiting for the slowest GPU.
        exchange_seconds (float): Sharing gradients, less what compute hides.
        input_seconds (float): Waiting for storage or decoding.
    """

    seconds: float
    compute_seconds: float
    straggler_seconds: float
    exchange_seconds: float
    input_seconds: float
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        seconds = self.seconds

        compute_seconds = self.compute_seconds

        straggler_seconds = self.straggler_seconds

        exchange_seconds = self.exchange_seconds

        input_seconds = self.input_seconds

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "seconds": seconds,
                "compute_seconds": compute_seconds,
                "straggler_seconds": straggler_seconds,
                "exchange_seconds": exchange_seconds,
                "input_seconds": input_seconds,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        d = dict(src_dict)
        seconds = d.pop("seconds")

        compute_seconds = d.pop("compute_seconds")

        straggler_seconds = d.pop("straggler_seconds")

        exchange_seconds = d.pop("exchange_seconds")

        input_seconds = d.pop("input_seconds")

        step_time = cls(
            seconds=seconds,
            compute_seconds=compute_seconds,
            straggler_seconds=straggler_seconds,
            exchange_seconds=exchange_seconds,
            input_seconds=input_seconds,
        )

        step_time.additional_properties = d
        return step_time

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
