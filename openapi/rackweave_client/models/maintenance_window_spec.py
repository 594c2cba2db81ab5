from __future__ import annotations

import datetime
from collections.abc import Mapping
from typing import Any, TypeVar, cast

from attrs import define as _attrs_define

from ..types import UNSET, Unset

T = TypeVar("T", bound="MaintenanceWindowSpec")


@_attrs_define
class MaintenanceWindowSpec:
    """A period in which a fabric, a chassis or a host is not to be used.

    Attributes:
        fabric (str):
        starts_at (datetime.datetime): It may be in the past, for work that has begun.
        ends_at (datetime.datetime):
        switch (None | str | Unset): Only this chassis: the hosts and devices at or below it.
        host (None | str | Unset): Only this host.
        note (None | str | Unset): What will be done. Members can read it.
    """

    fabric: str
    starts_at: datetime.datetime
    ends_at: datetime.datetime
    switch: None | str | Unset = UNSET
    host: None | str | Unset = UNSET
    note: None | str | Unset = UNSET

    def to_dict(self) -> dict[str, Any]:
        fabric = self.fabric

        starts_at = self.starts_at.isoformat()

        ends_at = self.ends_at.isoformat()

        switch: None | str | Unset
        if isinstance(self.switch, Unset):
            switch = UNSET
        else:
            switch = self.switch

        host: None | str | Unset
        if isinstance(self.host, Unset):
            host = UNSET
        else:
            host = self.host

        note: None | str | Unset
        if isinstance(self.note, Unset):
            note = UNSET
        else:
            note = self.note

        field_dict: dict[str, Any] = {}

        field_dict.update(
            {
                "fabric": fabric,
                "starts_at": starts_at,
                "ends_at": ends_at,
            }
        )
        if switch is not UNSET:
            field_dict["switch"] = switch
        if host is not UNSET:
            field_dict["host"] = host
        if note is not UNSET:
            field_dict["note"] = note

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        d = dict(src_dict)
        fabric = d.pop("fabric")

        starts_at = datetime.datetime.fromisoformat(d.pop("starts_at"))

        ends_at = datetime.datetime.fromisoformat(d.pop("ends_at"))

        def _parse_switch(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        switch = _parse_switch(d.pop("switch", UNSET))

        def _parse_host(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        host = _parse_host(d.pop("host", UNSET))

        def _parse_note(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        note = _parse_note(d.pop("note", UNSET))

        maintenance_window_spec = cls(
            fabric=fabric,
            starts_at=starts_at,
            ends_at=ends_at,
            switch=switch,
            host=host,
            note=note,
        )

        return maintenance_window_spec
