from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeVar, cast

from attrs import define as _attrs_define

from ..types import UNSET, Unset

T = TypeVar("T", bound="HostUpdate")


@_attrs_define
class HostUpdate:
    """Changes to a host. A field left out stays as it is.

    Attributes:
        in_service (bool | None | Unset): False keeps it out of new work; present work goes on.
        note (None | str | Unset): Why. Cleared on return to service.
        hot_plug (bool | None | Unset): False if it must be off to change.
        max_devices (int | None | Unset): How many pooled devices its firmware can take; 0 for no limit.
    """

    in_service: bool | None | Unset = UNSET
    note: None | str | Unset = UNSET
    hot_plug: bool | None | Unset = UNSET
    max_devices: int | None | Unset = UNSET

    def to_dict(self) -> dict[str, Any]:
        in_service: bool | None | Unset
        if isinstance(self.in_service, Unset):
            in_service = UNSET
        else:
            in_service = self.in_service

        note: None | str | Unset
        if isinstance(self.note, Unset):
            note = UNSET
        else:
            note = self.note

        hot_plug: bool | None | Unset
        if isinstance(self.hot_plug, Unset):
            hot_plug = UNSET
        else:
            hot_plug = self.hot_plug

        max_devices: int | None | Unset
        if isinstance(self.max_devices, Unset):
            max_devices = UNSET
        else:
            max_devices = self.max_devices

        field_dict: dict[str, Any] = {}

        field_dict.update({})
        if in_service is not UNSET:
            field_dict["in_service"] = in_service
        if note is not UNSET:
            field_dict["note"] = note
        if hot_plug is not UNSET:
            field_dict["hot_plug"] = hot_plug
        if max_devices is not UNSET:
            field_dict["max_devices"] = max_devices

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        d = dict(src_dict)

        def _parse_in_service(data: object) -> bool | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(bool | None | Unset, data)

        in_service = _parse_in_service(d.pop("in_service", UNSET))

        def _parse_note(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        note = _parse_note(d.pop("note", UNSET))

        def _parse_hot_plug(data: object) -> bool | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(bool | None | Unset, data)

        hot_plug = _parse_hot_plug(d.pop("hot_plug", UNSET))

        def _parse_max_devices(data: object) -> int | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(int | None | Unset, data)

        max_devices = _parse_max_devices(d.pop("max_devices", UNSET))

        host_update = cls(
            in_service=in_service,
            note=note,
            hot_plug=hot_plug,
            max_devices=max_devices,
        )

        return host_update
