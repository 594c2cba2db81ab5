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
    from ..models.benchmark_parameters import BenchmarkParameters
    from ..models.benchmark_result import BenchmarkResult
    from ..models.progress import Progress
    from ..models.standing import Standing


T = TypeVar("T", bound="Benchmark")


@_attrs_define
class Benchmark:
    """One run of a workload.

    Attributes:
        id (str):
        project (str):
        composition (str):
        composition_id (str):
        hosts (list[str]):
        workload (Workload):
        parameters (BenchmarkParameters): The parameters that the request set.
        timeout_seconds (int):
        state (BenchmarkState):
        reason (None | str): Why it waits, is stopping, failed or was cancelled.
        progress (None | Progress):
        result (BenchmarkResult | None):
        created_by (str):
        created_at (datetime.datetime):
        started_at (datetime.datetime | None):
        ended_at (datetime.datetime | None):
        cause (Cause | None | Unset): What kind of failure it was.
        is_baseline (bool | Unset):  Default: False.
        baseline (None | Standing | Unset): Against the baseline that its shape had when it ended.
        owner (None | str | Unset): The person whose it is. Null if it is the whole project's.
        log_purged_at (datetime.datetime | None | Unset): When its log was deleted for its age, if it was.
        samples_purged_at (datetime.datetime | None | Unset): When its samples and its result's `curve` were emptied for
            their age, if so.
    """

    id: str
    project: str
    composition: str
    composition_id: str
    hosts: list[str]
    workload: Workload
    parameters: BenchmarkParameters
    timeout_seconds: int
    state: BenchmarkState
    reason: None | str
    progress: None | Progress
    result: BenchmarkResult | None
    created_by: str
    created_at: datetime.datetime
    started_at: datetime.datetime | None
    ended_at: datetime.datetime | None
    cause: Cause | None | Unset = UNSET
    is_baseline: bool | Unset = False
    baseline: None | Standing | Unset = UNSET
    owner: None | str | Unset = UNSET
    log_purged_at: datetime.datetime | None | Unset = UNSET
    samples_purged_at: datetime.datetime | None | Unset = UNSET
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        from ..models.benchmark_result import BenchmarkResult  # noqa: PLC0415
        from ..models.progress import Progress  # noqa: PLC0415
        from ..models.standing import Standing  # noqa: PLC0415

        id = self.id

        project = self.project

        composition = self.composition

        composition_id = self.composition_id

        hosts = self.hosts

        workload: str = self.workload

        parameters = self.parameters.to_dict()

        timeout_seconds = self.timeout_seconds

        state: str = self.state

        reason: None | str
        reason = self.reason

        progress: dict[str, Any] | None
        if isinstance(self.progress, Progress):
            progress = self.progress.to_dict()
        else:
            progress = self.progress

        result: dict[str, Any] | None
        if isinstance(self.result, BenchmarkResult):
            result = self.result.to_dict()
        else:
            result = self.result

        created_by = self.created_by

        created_at = self.created_at.isoformat()

        started_at: None | str
        if isinstance(self.started_at, datetime.datetime):
            started_at = self.started_at.isoformat()
        else:
            started_at = self.started_at

        ended_at: None | str
        if isinstance(self.ended_at, datetime.datetime):
            ended_at = self.ended_at.isoformat()
        else:
            ended_at = self.ended_at

        cause: None | str | Unset
        if isinstance(self.cause, Unset):
            cause = UNSET
        elif isinstance(self.cause, str):
            cause = self.cause
        else:
            cause = self.cause

        is_baseline = self.is_baseline

        baseline: dict[str, Any] | None | Unset
        if isinstance(self.baseline, Unset):
            baseline = UNSET
        elif isinstance(self.baseline, Standing):
            baseline = self.baseline.to_dict()
        else:
            baseline = self.baseline

        owner: None | str | Unset
        if isinstance(self.owner, Unset):
            owner = UNSET
        else:
            owner = self.owner

        log_purged_at: None | str | Unset
        if isinstance(self.log_purged_at, Unset):
            log_purged_at = UNSET
        elif isinstance(self.log_purged_at, datetime.datetime):
            log_purged_at = self.log_purged_at.isoformat()
        else:
            log_purged_at = self.log_purged_at

        samples_purged_at: None | str | Unset
        if isinstance(self.samples_purged_at, Unset):
            samples_purged_at = UNSET
        elif isinstance(self.samples_purged_at, datetime.datetime):
            samples_purged_at = self.samples_purged_at.isoformat()
        else:
            samples_purged_at = self.samples_purged_at

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "id": id,
                "project": project,
                "composition": composition,
                "composition_id": composition_id,
                "hosts": hosts,
                "workload": workload,
                "parameters": parameters,
                "timeout_seconds": timeout_seconds,
                "state": state,
                "reason": reason,
                "progress": progress,
                "result": result,
                "created_by": created_by,
                "created_at": created_at,
                "started_at": started_at,
                "ended_at": ended_at,
            }
        )
        if cause is not UNSET:
            field_dict["cause"] = cause
        if is_baseline is not UNSET:
            field_dict["is_baseline"] = is_baseline
        if baseline is not UNSET:
            field_dict["baseline"] = baseline
        if owner is not UNSET:
            field_dict["owner"] = owner
        if log_purged_at is not UNSET:
            field_dict["log_purged_at"] = log_purged_at
        if samples_purged_at is not UNSET:
            field_dict["samples_purged_at"] = samples_purged_at

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.benchmark_parameters import BenchmarkParameters  # noqa: PLC0415
        from ..models.benchmark_result import BenchmarkResult  # noqa: PLC0415
        from ..models.progress import Progress  # noqa: PLC0415
        from ..models.standing import Standing  # noqa: PLC0415

        d = dict(src_dict)
        id = d.pop("id")

        project = d.pop("project")

        composition = d.pop("composition")

        composition_id = d.pop("composition_id")

        hosts = cast(list[str], d.pop("hosts"))

        workload = check_workload(d.pop("workload"))

        parameters = BenchmarkParameters.from_dict(d.pop("parameters"))

        timeout_seconds = d.pop("timeout_seconds")

        state = check_benchmark_state(d.pop("state"))

        def _parse_reason(data: object) -> None | str:
            if data is None:
                return data
            return cast(None | str, data)

        reason = _parse_reason(d.pop("reason"))

        def _parse_progress(data: object) -> None | Progress:
            if data is None:
                return data
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                progress_type_0 = Progress.from_dict(data)

                return progress_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(None | Progress, data)

        progress = _parse_progress(d.pop("progress"))

        def _parse_result(data: object) -> BenchmarkResult | None:
            if data is None:
                return data
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                result_type_0 = BenchmarkResult.from_dict(data)

                return result_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(BenchmarkResult | None, data)

        result = _parse_result(d.pop("result"))

        created_by = d.pop("created_by")

        created_at = datetime.datetime.fromisoformat(d.pop("created_at"))

        def _parse_started_at(data: object) -> datetime.datetime | None:
            if data is None:
                return data
            try:
                if not isinstance(data, str):
                    raise TypeError()
                started_at_type_0 = datetime.datetime.fromisoformat(data)

                return started_at_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(datetime.datetime | None, data)

        started_at = _parse_started_at(d.pop("started_at"))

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

        def _parse_cause(data: object) -> Cause | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, str):
                    raise TypeError()
                cause_type_0 = check_cause(data)

                return cause_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(Cause | None | Unset, data)

        cause = _parse_cause(d.pop("cause", UNSET))

        is_baseline = d.pop("is_baseline", UNSET)

        def _parse_baseline(data: object) -> None | Standing | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                baseline_type_0 = Standing.from_dict(data)

                return baseline_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(None | Standing | Unset, data)

        baseline = _parse_baseline(d.pop("baseline", UNSET))

        def _parse_owner(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        owner = _parse_owner(d.pop("owner", UNSET))

        def _parse_log_purged_at(data: object) -> datetime.datetime | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, str):
                    raise TypeError()
                log_purged_at_type_0 = datetime.datetime.fromisoformat(data)

                return log_purged_at_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(datetime.datetime | None | Unset, data)

        log_purged_at = _parse_log_purged_at(d.pop("log_purged_at", UNSET))

        def _parse_samples_purged_at(data: object) -> datetime.datetime | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, str):
                    raise TypeError()
                samples_purged_at_type_0 = datetime.datetime.fromisoformat(data)

                return samples_purged_at_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(datetime.datetime | None | Unset, data)

        samples_purged_at = _parse_samples_purged_at(d.pop("samples_purged_at", UNSET))

        benchmark = cls(
            id=id,
            project=project,
            composition=composition,
            composition_id=composition_id,
            hosts=hosts,
            workload=workload,
            parameters=parameters,
            timeout_seconds=timeout_seconds,
            state=state,
            reason=reason,
            progress=progress,
            result=result,
            created_by=created_by,
            created_at=created_at,
            started_at=started_at,
            ended_at=ended_at,
            cause=cause,
            is_baseline=is_baseline,
            baseline=baseline,
            owner=owner,
            log_purged_at=log_purged_at,
            samples_purged_at=samples_purged_at,
        )

        benchmark.additional_properties = d
        return benchmark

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
