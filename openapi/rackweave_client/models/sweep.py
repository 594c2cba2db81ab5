from __future__ import annotations

import datetime
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..models.sweep_size import SweepSize, check_sweep_size
from ..models.sweep_state import SweepState, check_sweep_state
from ..types import UNSET, Unset

if TYPE_CHECKING:
    from ..models.progress import Progress
    from ..models.sweep_points_by_state import SweepPointsByState


T = TypeVar("T", bound="Sweep")


@_attrs_define
class Sweep:
    """A sweep, and how far it has come. Its report has the points.

    Attributes:
        id (str):
        name (str):
        project (str):
        suite (None | str):
        description (None | str):
        size (SweepSize):
        state (SweepState):
        reason (None | str): What it is doing or waiting for, or how it ended.
        point_count (int): With `repeat`, each run of a point counts.
        points_by_state (SweepPointsByState):
        composition_id (None | str): The composition that it holds now.
        benchmark_id (None | str): The benchmark of the point that is running.
        progress (None | Progress): The progress of that benchmark or job.
        created_by (str):
        created_at (datetime.datetime):
        ended_at (datetime.datetime | None):
        script (None | str | Unset): The script that it runs, if any.
        job_id (None | str | Unset): The job of the point that is running.
        owner (None | str | Unset): The person whose it is. Null if it is the whole project's.
    """

    id: str
    name: str
    project: str
    suite: None | str
    description: None | str
    size: SweepSize
    state: SweepState
    reason: None | str
    point_count: int
    points_by_state: SweepPointsByState
    composition_id: None | str
    benchmark_id: None | str
    progress: None | Progress
    created_by: str
    created_at: datetime.datetime
    ended_at: datetime.datetime | None
    script: None | str | Unset = UNSET
    job_id: None | str | Unset = UNSET
    owner: None | str | Unset = UNSET
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        from ..models.progress import Progress  # noqa: PLC0415

        id = self.id

        name = self.name

        project = self.project

        suite: None | str
        suite = self.suite

        description: None | str
        description = self.description

        size: str = self.size

        state: str = self.state

        reason: None | str
        reason = self.reason

        point_count = self.point_count

        points_by_state = self.points_by_state.to_dict()

        composition_id: None | str
        composition_id = self.composition_id

        benchmark_id: None | str
        benchmark_id = self.benchmark_id

        progress: dict[str, Any] | None
        if isinstance(self.progress, Progress):
            progress = self.progress.to_dict()
        else:
            progress = self.progress

        created_by = self.created_by

        created_at = self.created_at.isoformat()

        ended_at: None | str
        if isinstance(self.ended_at, datetime.datetime):
            ended_at = self.ended_at.isoformat()
        else:
            ended_at = self.ended_at

        script: None | str | Unset
        if isinstance(self.script, Unset):
            script = UNSET
        else:
            script = self.script

        job_id: None | str | Unset
        if isinstance(self.job_id, Unset):
            job_id = UNSET
        else:
            job_id = self.job_id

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
                "name": name,
                "project": project,
                "suite": suite,
                "description": description,
                "size": size,
                "state": state,
                "reason": reason,
                "point_count": point_count,
                "points_by_state": points_by_state,
                "composition_id": composition_id,
                "benchmark_id": benchmark_id,
                "progress": progress,
                "created_by": created_by,
                "created_at": created_at,
                "ended_at": ended_at,
            }
        )
        if script is not UNSET:
            field_dict["script"] = script
        if job_id is not UNSET:
            field_dict["job_id"] = job_id
        if owner is not UNSET:
            field_dict["owner"] = owner

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.progress import Progress  # noqa: PLC0415
        from ..models.sweep_points_by_state import SweepPointsByState  # noqa: PLC0415

        d = dict(src_dict)
        id = d.pop("id")

        name = d.pop("name")

        project = d.pop("project")

        def _parse_suite(data: object) -> None | str:
            if data is None:
                return data
            return cast(None | str, data)

        suite = _parse_suite(d.pop("suite"))

        def _parse_description(data: object) -> None | str:
            if data is None:
                return data
            return cast(None | str, data)

        description = _parse_description(d.pop("description"))

        size = check_sweep_size(d.pop("size"))

        state = check_sweep_state(d.pop("state"))

        def _parse_reason(data: object) -> None | str:
            if data is None:
                return data
            return cast(None | str, data)

        reason = _parse_reason(d.pop("reason"))

        point_count = d.pop("point_count")

        points_by_state = SweepPointsByState.from_dict(d.pop("points_by_state"))

        def _parse_composition_id(data: object) -> None | str:
            if data is None:
                return data
            return cast(None | str, data)

        composition_id = _parse_composition_id(d.pop("composition_id"))

        def _parse_benchmark_id(data: object) -> None | str:
            if data is None:
                return data
            return cast(None | str, data)

        benchmark_id = _parse_benchmark_id(d.pop("benchmark_id"))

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

        def _parse_script(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        script = _parse_script(d.pop("script", UNSET))

        def _parse_job_id(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        job_id = _parse_job_id(d.pop("job_id", UNSET))

        def _parse_owner(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        owner = _parse_owner(d.pop("owner", UNSET))

        sweep = cls(
            id=id,
            name=name,
            project=project,
            suite=suite,
            description=description,
            size=size,
            state=state,
            reason=reason,
            point_count=point_count,
            points_by_state=points_by_state,
            composition_id=composition_id,
            benchmark_id=benchmark_id,
            progress=progress,
            created_by=created_by,
            created_at=created_at,
            ended_at=ended_at,
            script=script,
            job_id=job_id,
            owner=owner,
        )

        sweep.additional_properties = d
        return sweep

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
