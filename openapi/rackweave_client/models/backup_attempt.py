from __future__ import annotations

import datetime
from collections.abc import Mapping
from typing import Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

T = TypeVar("T", bound="BackupAttempt")


@_attrs_define
class BackupAttempt:
    """How one run of `rackweave backup` ended.

    Attributes:
        id (str):
        machine (str): The name of the machine that it ran on.
        file (str): The file on that machine. It may have been deleted since.
        size_bytes (int | None):
        error (None | str): Why it failed. Null if the backup was made.
        by_timer (bool): Whether it was run with `--next-in`.
        overdue_at (datetime.datetime | None): When the timer's next backup counts as late.
        ended_at (datetime.datetime):
    """

    id: str
    machine: str
    file: str
    size_bytes: int | None
    error: None | str
    by_timer: bool
    overdue_at: datetime.datetime | None
    ended_at: datetime.datetime
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        id = self.id

        machine = self.machine

        file = self.file

        size_bytes: int | None
        size_bytes = self.size_bytes

        error: None | str
        error = self.error

        by_timer = self.by_timer

        overdue_at: None | str
        if isinstance(self.overdue_at, datetime.datetime):
            overdue_at = self.overdue_at.isoformat()
        else:
            overdue_at = self.overdue_at

        ended_at = self.ended_at.isoformat()

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "id": id,
                "machine": machine,
                "file": file,
                "size_bytes": size_bytes,
                "error": error,
                "by_timer": by_timer,
                "overdue_at": overdue_at,
                "ended_at": ended_at,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        d = dict(src_dict)
        id = d.pop("id")

        machine = d.pop("machine")

        file = d.pop("file")

        def _parse_size_bytes(data: object) -> int | None:
            if data is None:
                return data
            return cast(int | None, data)

        size_bytes = _parse_size_bytes(d.pop("size_bytes"))

        def _parse_error(data: object) -> None | str:
            if data is None:
                return data
            return cast(None | str, data)

        error = _parse_error(d.pop("error"))

        by_timer = d.pop("by_timer")

        def _parse_overdue_at(data: object) -> datetime.datetime | None:
            if data is None:
                return data
            try:
                if not isinstance(data, str):
                    raise TypeError()
                overdue_at_type_0 = datetime.datetime.fromisoformat(data)

                return overdue_at_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(datetime.datetime | None, data)

        overdue_at = _parse_overdue_at(d.pop("overdue_at"))

        ended_at = datetime.datetime.fromisoformat(d.pop("ended_at"))

        backup_attempt = cls(
            id=id,
            machine=machine,
            file=file,
            size_bytes=size_bytes,
            error=error,
            by_timer=by_timer,
            overdue_at=overdue_at,
            ended_at=ended_at,
        )

        backup_attempt.additional_properties = d
        return backup_attempt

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
