from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..types import UNSET, Unset

if TYPE_CHECKING:
    from ..models.assigned_user_job import AssignedUserJob
    from ..models.assignment_job import AssignmentJob
    from ..models.volume_grant import VolumeGrant


T = TypeVar("T", bound="Assignment")


@_attrs_define
class Assignment:
    """A benchmark for an agent to run, or an attempt at a user's job.

    Attributes:
        benchmark_id (str):
        project (str): The project's name, by which it is given data roots.
        project_id (str): Selects the job's account and its compile cache.
        job (AssignmentJob): The workload and only the parameters that the user set, so that an older agent can run
            every job that asks for nothing newer.
        timeout_seconds (int):
        gpus (int): How many GPUs the node has.
        simulated (bool): Whether those GPUs are simulated.
        gpu_uuids (list[str] | None | Unset): Exactly those GPUs, if the host has verified them.
        drives (list[str] | Unset): The node's pooled drives that were blank when the composition got them, as the host
            verified them. No other drive may be formatted.
        volume (None | Unset | VolumeGrant):
        user_job (AssignedUserJob | None | Unset): With it, `job` is empty.
    """

    benchmark_id: str
    project: str
    project_id: str
    job: AssignmentJob
    timeout_seconds: int
    gpus: int
    simulated: bool
    gpu_uuids: list[str] | None | Unset = UNSET
    drives: list[str] | Unset = UNSET
    volume: None | Unset | VolumeGrant = UNSET
    user_job: AssignedUserJob | None | Unset = UNSET
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        from ..models.assigned_user_job import AssignedUserJob  # noqa: PLC0415
        from ..models.volume_grant import VolumeGrant  # noqa: PLC0415

        benchmark_id = self.benchmark_id

        project = self.project

        project_id = self.project_id

        job = self.job.to_dict()

        timeout_seconds = self.timeout_seconds

        gpus = self.gpus

        simulated = self.simulated

        gpu_uuids: list[str] | None | Unset
        if isinstance(self.gpu_uuids, Unset):
            gpu_uuids = UNSET
        elif isinstance(self.gpu_uuids, list):
            gpu_uuids = self.gpu_uuids

        else:
            gpu_uuids = self.gpu_uuids

        drives: list[str] | Unset = UNSET
        if not isinstance(self.drives, Unset):
            drives = self.drives

        volume: dict[str, Any] | None | Unset
        if isinstance(self.volume, Unset):
            volume = UNSET
        elif isinstance(self.volume, VolumeGrant):
            volume = self.volume.to_dict()
        else:
            volume = self.volume

        user_job: dict[str, Any] | None | Unset
        if isinstance(self.user_job, Unset):
            user_job = UNSET
        elif isinstance(self.user_job, AssignedUserJob):
            user_job = self.user_job.to_dict()
        else:
            user_job = self.user_job

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "benchmark_id": benchmark_id,
                "project": project,
                "project_id": project_id,
                "job": job,
                "timeout_seconds": timeout_seconds,
                "gpus": gpus,
                "simulated": simulated,
            }
        )
        if gpu_uuids is not UNSET:
            field_dict["gpu_uuids"] = gpu_uuids
        if drives is not UNSET:
            field_dict["drives"] = drives
        if volume is not UNSET:
            field_dict["volume"] = volume
        if user_job is not UNSET:
            field_dict["user_job"] = user_job

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.assigned_user_job import AssignedUserJob  # noqa: PLC0415
        from ..models.assignment_job import AssignmentJob  # noqa: PLC0415
        from ..models.volume_grant import VolumeGrant  # noqa: PLC0415

        d = dict(src_dict)
        benchmark_id = d.pop("benchmark_id")

        project = d.pop("project")

        project_id = d.pop("project_id")

        job = AssignmentJob.from_dict(d.pop("job"))

        timeout_seconds = d.pop("timeout_seconds")

        gpus = d.pop("gpus")

        simulated = d.pop("simulated")

        def _parse_gpu_uuids(data: object) -> list[str] | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, list):
                    raise TypeError()
                gpu_uuids_type_0 = cast(list[str], data)

                return gpu_uuids_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(list[str] | None | Unset, data)

        gpu_uuids = _parse_gpu_uuids(d.pop("gpu_uuids", UNSET))

        drives = cast(list[str], d.pop("drives", UNSET))

        def _parse_volume(data: object) -> None | Unset | VolumeGrant:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                volume_type_0 = VolumeGrant.from_dict(data)

                return volume_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(None | Unset | VolumeGrant, data)

        volume = _parse_volume(d.pop("volume", UNSET))

        def _parse_user_job(data: object) -> AssignedUserJob | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                user_job_type_0 = AssignedUserJob.from_dict(data)

                return user_job_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(AssignedUserJob | None | Unset, data)

        user_job = _parse_user_job(d.pop("user_job", UNSET))

        assignment = cls(
            benchmark_id=benchmark_id,
            project=project,
            project_id=project_id,
            job=job,
            timeout_seconds=timeout_seconds,
            gpus=gpus,
            simulated=simulated,
            gpu_uuids=gpu_uuids,
            drives=drives,
            volume=volume,
            user_job=user_job,
        )

        assignment.additional_properties = d
        return assignment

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
