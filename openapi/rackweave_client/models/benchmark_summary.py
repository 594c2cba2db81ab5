from __future__ import annotations

import datetime
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..models.benchmark_state import BenchmarkState, check_benchmark_state
from ..models.cause import Cause, check_cause
from ..models.workload import Workload, check_workload
from ..types import UNSET, Unset

if TYPE_CHECKING:
    from ..models.figures import Figures
    from ..models.standing import Standing


T = TypeVar("T", bound="BenchmarkSummary")


@_attrs_define
class BenchmarkSummary:
    """A benchmark without its curves, tables and devices.

    Attributes:
        id (str):
        project (str):
        composition (str):
        hosts (list[str]):
        workload (Workload):
        state (BenchmarkState):
        reason (None | str):
        cause (Cause | None):
        result (Figures | None):
        is_baseline (bool):
        baseline (None | Standing):
        created_by (str):
        created_at (datetime.datetime):
        ended_at (datetime.datetime | None):
        owner (None | str | Unset): The person whose it is. Null if it is the whole project's.
    """

    id: str
    project: str
    composition: str
    hosts: list[str]
    workload: Workload
    state: BenchmarkState
    reason: None | str
    cause: Cause | None
    result: Figures | None
    is_baseline: bool
    baseline: None | Standing
    created_by: str
    created_at: datetime.datetime
    ended_at: datetime.datetime | None
    owner: None | str | Unset = UNSET
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        from ..models.figures import Figures  # noqa: PLC0415
        from ..models.standing import Standing  # noqa: PLC0415

        id = self.id

        project = self.project

        composition = self.composition

        hosts = self.hosts

        workload: str = self.workload

        state: str = self.state

        reason: None | str
        reason = self.reason

        cause: None | str
        if isinstance(self.cause, str):
            cause = self.cause
        else:
            cause = self.cause

        result: dict[str, Any] | None
        if isinstance(self.result, Figures):
            result = self.result.to_dict()
        else:
            result = self.result

        is_baseline = self.is_baseline

        baseline: dict[str, Any] | None
        if isinstance(self.baseline, Standing):
            baseline = self.baseline.to_dict()
        else:
            baseline = self.baseline

        created_by = self.created_by

        created_at = self.created_at.isoformat()

        ended_at: None | str
        if isinstance(self.ended_at, datetime.datetime):
            ended_at = self.ended_at.isoformat()
        else:
            ended_at = self.ended_at

        owner: None | str | Unset
        if isinstance(self.owner, Unset):
            owner = UNSET
        else:
            owner = self.owner

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "id": id,
                "project": project,
                "composition": composition,
                "hosts": hosts,
                "workload": workload,
                "state": state,
                "reason": reason,
                "cause": cause,
                "result": result,
                "is_baseline": is_baseline,
                "baseline": baseline,
                "created_by": created_by,
                "created_at": created_at,
                "ended_at": ended_at,
            }
        )
        if owner is not UNSET:
            field_dict["owner"] = owner

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.figures import Figures  # noqa: PLC0415
        from ..models.standing import Standing  # noqa: PLC0415

        d = dict(src_dict)
        id = d.pop("id")

        project = d.pop("project")

        composition = d.pop("composition")

        hosts = cast(list[str], d.pop("hosts"))

        workload = check_workload(d.pop("workload"))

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

        def _parse_result(data: object) -> Figures | None:
            if data is None:
                return data
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                result_type_0 = Figures.from_dict(data)

                return result_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(Figures | None, data)

        result = _parse_result(d.pop("result"))

        is_baseline = d.pop("is_baseline")

        def _parse_baseline(data: object) -> None | Standing:
            if data is None:
                return data
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                baseline_type_0 = Standing.from_dict(data)

                return baseline_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(None | Standing, data)

        baseline = _parse_baseline(d.pop("baseline"))

        created_by = d.pop("created_by")

        created_at = datetime.datetime.fromisoformat(d.pop("created_at"))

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

        def _parse_owner(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        owner = _parse_owner(d.pop("owner", UNSET))

        benchmark_summary = cls(
            id=id,
            project=project,
            composition=composition,
            hosts=hosts,
            workload=workload,
            state=state,
            reason=reason,
            cause=cause,
            result=result,
            is_baseline=is_baseline,
            baseline=baseline,
            created_by=created_by,
            created_at=created_at,
            ended_at=ended_at,
            owner=owner,
        )

        benchmark_summary.additional_properties = d
        return benchmark_summary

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
