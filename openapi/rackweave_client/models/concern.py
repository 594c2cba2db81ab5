from __future__ import annotations

import datetime
from collections.abc import Mapping
from typing import Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..models.concern_kind import ConcernKind, check_concern_kind
from ..models.severity import Severity, check_severity

T = TypeVar("T", bound="Concern")


@_attrs_define
class Concern:
    """A current or imminent problem. It disappears from the list when its cause is fixed.

    Attributes:
        kind (ConcernKind): The kinds of problem that need attention, worst first.
        severity (Severity):
        subject (str): The name of what it is about. An array has its host's, and a backup that of the machine that it
            ran on.
        subject_id (str):
        fabric (None | str):
        project (None | str):
        cause (str):
        time (datetime.datetime | None): When a lease or a drive's grace period ends, a reservation starts, a run ended,
            a route began to fail, the backup timer last ran, or a fabric or an agent was last heard from.
        advice (str): What to do.
        command (str): The command that `advice` speaks of.
    """

    kind: ConcernKind
    severity: Severity
    subject: str
    subject_id: str
    fabric: None | str
    project: None | str
    cause: str
    time: datetime.datetime | None
    advice: str
    command: str
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        kind: str = self.kind

        severity: str = self.severity

        subject = self.subject

        subject_id = self.subject_id

        fabric: None | str
        fabric = self.fabric

        project: None | str
        project = self.project

        cause = self.cause

        time: None | str
        if isinstance(self.time, datetime.datetime):
            time = self.time.isoformat()
        else:
            time = self.time

        advice = self.advice

        command = self.command

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "kind": kind,
                "severity": severity,
                "subject": subject,
                "subject_id": subject_id,
                "fabric": fabric,
                "project": project,
                "cause": cause,
                "time": time,
                "advice": advice,
                "command": command,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        d = dict(src_dict)
        kind = check_concern_kind(d.pop("kind"))

        severity = check_severity(d.pop("severity"))

        subject = d.pop("subject")

        subject_id = d.pop("subject_id")

        def _parse_fabric(data: object) -> None | str:
            if data is None:
                return data
            return cast(None | str, data)

        fabric = _parse_fabric(d.pop("fabric"))

        def _parse_project(data: object) -> None | str:
            if data is None:
                return data
            return cast(None | str, data)

        project = _parse_project(d.pop("project"))

        cause = d.pop("cause")

        def _parse_time(data: object) -> datetime.datetime | None:
            if data is None:
                return data
            try:
                if not isinstance(data, str):
                    raise TypeError()
                time_type_0 = datetime.datetime.fromisoformat(data)

                return time_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(datetime.datetime | None, data)

        time = _parse_time(d.pop("time"))

        advice = d.pop("advice")

        command = d.pop("command")

        concern = cls(
            kind=kind,
            severity=severity,
            subject=subject,
            subject_id=subject_id,
            fabric=fabric,
            project=project,
            cause=cause,
            time=time,
            advice=advice,
            command=command,
        )

        concern.additional_properties = d
        return concern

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
