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
    """

    in_service: bool | None | Unset = UNSET
    note: None | str | Unset = UNSET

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

        field_dict: dict[str, Any] = {}

        field_dict.update({})
        if in_service is not UNSET:
            field_dict["in_service"] = in_service
        if note is not UNSET:
            field_dict["note"] = note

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

        host_update = cls(
            in_service=in_service,
            note=note,
        )

        return host_update
