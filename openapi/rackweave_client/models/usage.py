from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeVar

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..models.device_kind import DeviceKind, check_device_kind

T = TypeVar("T", bound="Usage")


@_attrs_define
class Usage:
    """How long a project held devices of one model, from claim until they were free again.

    Attributes:
        project (str):
        kind (DeviceKind):
        model (str):
        device_hours (float):
    """

    project: str
    kind: DeviceKind
    model: str
    device_hours: float
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        project = self.project

        kind: str = self.kind

        model = self.model

        device_hours = self.device_hours

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "project": project,
                "kind": kind,
                "model": model,
                "device_hours": device_hours,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        d = dict(src_dict)
        project = d.pop("project")

        kind = check_device_kind(d.pop("kind"))

        model = d.pop("model")

        device_hours = d.pop("device_hours")

        usage = cls(
            project=project,
            kind=kind,
            model=model,
            device_hours=device_hours,
        )

        usage.additional_properties = d
        return usage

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
