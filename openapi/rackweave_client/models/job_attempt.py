from __future__ import annotations

import datetime
from collections.abc import Mapping
from typing import Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..models.benchmark_state import BenchmarkState, check_benchmark_state
from ..models.cause import Cause, check_cause

T = TypeVar("T", bound="JobAttempt")


@_attrs_define
class JobAttempt:
    """One start of a job's script.

    Attributes:
        number (int):
        state (BenchmarkState):
        reason (None | str):
        cause (Cause | None):
        exit_status (int | None):
        hosts (list[str]):
        started_at (datetime.datetime):
        ended_at (datetime.datetime | None):
    """

    number: int
    state: BenchmarkState
    reason: None | str
    cause: Cause | None
    exit_status: int | None
    hosts: list[str]
    started_at: datetime.datetime
    ended_at: datetime.datetime | None
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        number = self.number

        state: str = self.state

        reason: None | str
        reason = self.reason

        cause: None | str
        if isinstance(self.cause, str):
            cause = self.cause
        else:
            cause = self.cause

        exit_status: int | None
        exit_status = self.exit_status

        hosts = self.hosts

        started_at = self.started_at.isoformat()

        ended_at: None | str
        if isinstance(self.ended_at, datetime.datetime):
            ended_at = self.ended_at.isoformat()
        else:
            ended_at = self.ended_at

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "number": number,
                "state": state,
                "reason": reason,
                "cause": cause,
                "exit_status": exit_status,
                "hosts": hosts,
                "started_at": started_at,
                "ended_at": ended_at,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        d = dict(src_dict)
        number = d.pop("number")

        state = check_benchmark_state(d.pop("state"))

        def _parse_reason(data: object) -> None | str:
            if data is None:
                return data
            return cast(None | str, data)

        reason = _parse_reason(d.pop("reason"))

        def _parse_cause(data: object) -> Cause | None:
            if data is None:
                return data
            try:
                if not isinstance(data, str):
                    raise TypeError()
                cause_type_0 = check_cause(data)

                return cause_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(Cause | None, data)

        cause = _parse_cause(d.pop("cause"))

        def _parse_exit_status(data: object) -> int | None:
            if data is None:
                return data
            return cast(int | None, data)

        exit_status = _parse_exit_status(d.pop("exit_status"))

        hosts = cast(list[str], d.pop("hosts"))

        started_at = datetime.datetime.fromisoformat(d.pop("started_at"))

        def _parse_ended_at(data: object) -> datetime.datetime | None:
            if data is None:
                return data
            try:
                if not isinstance(data, str):
                    raise TypeError()
                ended_at_type_0 = datetime.datetime.fromisoformat(data)

                return ended_at_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(datetime.datetime | None, data)

        ended_at = _parse_ended_at(d.pop("ended_at"))

        job_attempt = cls(
            number=number,
            state=state,
            reason=reason,
            cause=cause,
            exit_status=exit_status,
            hosts=hosts,
            started_at=started_at,
            ended_at=ended_at,
        )

        job_attempt.additional_properties = d
        return job_attempt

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
