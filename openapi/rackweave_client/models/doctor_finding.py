from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeVar

from attrs import define as _attrs_define

T = TypeVar("T", bound="DoctorFinding")


@_attrs_define
class DoctorFinding:
    """One line of `rackweave doctor --json`.

    Attributes:
        level (str):
        subject (str):
        message (str):
    """

    level: str
    subject: str
    message: str

    def to_dict(self) -> dict[str, Any]:
        level = self.level

        subject = self.subject

        message = self.message

        field_dict: dict[str, Any] = {}

        field_dict.update(
            {
                "level": level,
                "subject": subject,
                "message": message,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        d = dict(src_dict)
        level = d.pop("level")

        subject = d.pop("subject")

        message = d.pop("message")

        doctor_finding = cls(
            level=level,
            subject=subject,
            message=message,
        )

        return doctor_finding
