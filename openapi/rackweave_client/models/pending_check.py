from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..types import UNSET, Unset

T = TypeVar("T", bound="PendingCheck")


@_attrs_define
class PendingCheck:
    """A check that the server is to run by itself.

    Attributes:
        burn_in_seconds (int | Unset):  Default: 0.
        returns_to_service (bool | Unset): The GPU does so if it is sound. Default: False.
        gives_way (bool | Unset): It stops while any request is queued. Default: False.
        alone (bool | Unset): A check together with other GPUs did not run. Default: False.
        composition_id (None | str | Unset): Null until it has begun.
    """

    burn_in_seconds: int | Unset = 0
    returns_to_service: bool | Unset = False
    gives_way: bool | Unset = False
    alone: bool | Unset = False
    composition_id: None | str | Unset = UNSET
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        burn_in_seconds = self.burn_in_seconds

        returns_to_service = self.returns_to_service

        gives_way = self.gives_way

        alone = self.alone

        composition_id: None | str | Unset
        if isinstance(self.composition_id, Unset):
            composition_id = UNSET
        else:
            composition_id = self.composition_id

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update({})
        if burn_in_seconds is not UNSET:
            field_dict["burn_in_seconds"] = burn_in_seconds
        if returns_to_service is not UNSET:
            field_dict["returns_to_service"] = returns_to_service
        if gives_way is not UNSET:
            field_dict["gives_way"] = gives_way
        if alone is not UNSET:
            field_dict["alone"] = alone
        if composition_id is not UNSET:
            field_dict["composition_id"] = composition_id

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        d = dict(src_dict)
        burn_in_seconds = d.pop("burn_in_seconds", UNSET)

        returns_to_service = d.pop("returns_to_service", UNSET)

        gives_way = d.pop("gives_way", UNSET)

        alone = d.pop("alone", UNSET)

        def _parse_composition_id(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        composition_id = _parse_composition_id(d.pop("composition_id", UNSET))

        pending_check = cls(
            burn_in_seconds=burn_in_seconds,
            returns_to_service=returns_to_service,
            gives_way=gives_way,
            alone=alone,
            composition_id=composition_id,
        )

        pending_check.additional_properties = d
        return pending_check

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
