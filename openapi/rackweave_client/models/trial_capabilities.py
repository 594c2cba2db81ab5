from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeVar

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..models.trial_outcome import TrialOutcome, check_trial_outcome

T = TypeVar("T", bound="TrialCapabilities")


@_attrs_define
class TrialCapabilities:
    """The outcome for each of `hot_plug`, `power`, `p2p` and `erase`."""

    additional_properties: dict[str, TrialOutcome] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:

        field_dict: dict[str, Any] = {}
        for prop_name, prop in self.additional_properties.items():
            field_dict[prop_name] = prop

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        d = dict(src_dict)
        trial_capabilities = cls()

        additional_properties = {}
        for prop_name, prop_dict in d.items():
            additional_property = check_trial_outcome(prop_dict)

            additional_properties[prop_name] = additional_property

        trial_capabilities.additional_properties = additional_properties
        return trial_capabilities

    @property
    def additional_keys(self) -> list[str]:
        return list(self.additional_properties.keys())

    def __getitem__(self, key: str) -> TrialOutcome:
        return self.additional_properties[key]

    def __setitem__(self, key: str, value: TrialOutcome) -> None:
        self.additional_properties[key] = value

    def __delitem__(self, key: str) -> None:
        del self.additional_properties[key]

    def __contains__(self, key: str) -> bool:
        return key in self.additional_properties
