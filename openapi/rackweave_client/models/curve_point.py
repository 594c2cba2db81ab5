from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

T = TypeVar("T", bound="CurvePoint")


@_attrs_define
class CurvePoint:
    """The loss at one moment of a run.

    Attributes:
        step (int):
        seconds (float): Since the end of the warm-up.
        loss (float): The mean training loss since the point before.
        validation_loss (float | None):
    """

    step: int
    seconds: float
    loss: float
    validation_loss: float | None
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        step = self.step

        seconds = self.seconds

        loss = self.loss

        validation_loss: float | None
        validation_loss = self.validation_loss

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "step": step,
                "seconds": seconds,
                "loss": loss,
                "validation_loss": validation_loss,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        d = dict(src_dict)
        step = d.pop("step")

        seconds = d.pop("seconds")

        loss = d.pop("loss")

        def _parse_validation_loss(data: object) -> float | None:
            if data is None:
                return data
            return cast(float | None, data)

        validation_loss = _parse_validation_loss(d.pop("validation_loss"))

        curve_point = cls(
            step=step,
            seconds=seconds,
            loss=loss,
            validation_loss=validation_loss,
        )

        curve_point.additional_properties = d
        return curve_point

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
