from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

T = TypeVar("T", bound="TimeToLoss")


@_attrs_define
class TimeToLoss:
    """The best validation loss of a run, and when it came.

    Attributes:
        target_loss (float | None): Null where the aim was the minimum.
        reached (bool): The target was met, or the loss stopped falling.
        validation_loss (float):
        step (int):
        seconds (float): Since the end of the warm-up, validation included.
    """

    target_loss: float | None
    reached: bool
    validation_loss: float
    step: int
    seconds: float
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        target_loss: float | None
        target_loss = self.target_loss

        reached = self.reached

        validation_loss = self.validation_loss

        step = self.step

        seconds = self.seconds

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "target_loss": target_loss,
                "reached": reached,
                "validation_loss": validation_loss,
                "step": step,
                "seconds": seconds,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        d = dict(src_dict)

        def _parse_target_loss(data: object) -> float | None:
            if data is None:
                return data
            return cast(float | None, data)

        target_loss = _parse_target_loss(d.pop("target_loss"))

        reached = d.pop("reached")

        validation_loss = d.pop("validation_loss")

        step = d.pop("step")

        seconds = d.pop("seconds")

        time_to_loss = cls(
            target_loss=target_loss,
            reached=reached,
            validation_loss=validation_loss,
            step=step,
            seconds=seconds,
        )

        time_to_loss.additional_properties = d
        return time_to_loss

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
