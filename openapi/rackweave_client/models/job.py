from __future__ import annotations

import datetime
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..models.cause import Cause, check_cause
from ..models.user_job_state import UserJobState, check_user_job_state
from ..types import UNSET, Unset

if TYPE_CHECKING:
    from ..models.job_attempt import JobAttempt
    from ..models.job_measurement import JobMeasurement
    from ..models.prediction import Prediction
    from ..models.progress import Progress


T = TypeVar("T", bound="Job")


@_attrs_define
class Job:
    """A user's script, and how far it has come.

    Attributes:
        id (str):
        name (str):
        project (str):
        state (UserJobState):
        reason (None | str): What it is waiting for, or how it ended.
        cause (Cause | None): Why it failed.
        exit_status (int | None): The script's, if it ended by itself.
        script (str):
        arguments (list[str]):
        requirements (None | str):
        code (str):
        variables (list[str]): The names in `env` and `secrets`.
        restarts (int): How often it may start again.
        restarts_used (int):
        composition (None | str):
        composition_id (None | str):
        attempts (list[JobAttempt]):
        progress (None | Progress): Of the latest attempt.
        measurement (JobMeasurement | None): Of the latest attempt, on all nodes.
        simulated_fabric (bool): If true, no figure is one of the node's devices.
        output_files (int):
        output_bytes (int):
        outputs_deleted_at (datetime.datetime | None):
        created_by (str):
        created_at (datetime.datetime):
        ended_at (datetime.datetime | None):
        image (None | str | Unset):
        sweep_id (None | str | Unset): The sweep that it is a point of.
        predicted (None | Prediction | Unset): If it took advice.
        owner (None | str | Unset): The person whose it is. Null if it is the whole project's.
    """

    id: str
    name: str
    project: str
    state: UserJobState
    reason: None | str
    cause: Cause | None
    exit_status: int | None
    script: str
    arguments: list[str]
    requirements: None | str
    code: str
    variables: list[str]
    restarts: int
    restarts_used: int
    composition: None | str
    composition_id: None | str
    attempts: list[JobAttempt]
    progress: None | Progress
    measurement: JobMeasurement | None
    simulated_fabric: bool
    output_files: int
    output_bytes: int
    outputs_deleted_at: datetime.datetime | None
    created_by: str
    created_at: datetime.datetime
    ended_at: datetime.datetime | None
    image: None | str | Unset = UNSET
    sweep_id: None | str | Unset = UNSET
    predicted: None | Prediction | Unset = UNSET
    owner: None | str | Unset = UNSET
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        from ..models.job_measurement import JobMeasurement  # noqa: PLC0415
        from ..models.prediction import Prediction  # noqa: PLC0415
        from ..models.progress import Progress  # noqa: PLC0415

        id = self.id

        name = self.name

        project = self.project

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

        script = self.script

        arguments = self.arguments

        requirements: None | str
        requirements = self.requirements

        code = self.code

        variables = self.variables

        restarts = self.restarts

        restarts_used = self.restarts_used

        composition: None | str
        composition = self.composition

        composition_id: None | str
        composition_id = self.composition_id

        attempts = []
        for attempts_item_data in self.attempts:
            attempts_item = attempts_item_data.to_dict()
            attempts.append(attempts_item)

        progress: dict[str, Any] | None
        if isinstance(self.progress, Progress):
            progress = self.progress.to_dict()
        else:
            progress = self.progress

        measurement: dict[str, Any] | None
        if isinstance(self.measurement, JobMeasurement):
            measurement = self.measurement.to_dict()
        else:
            measurement = self.measurement

        simulated_fabric = self.simulated_fabric

        output_files = self.output_files

        output_bytes = self.output_bytes

        outputs_deleted_at: None | str
        if isinstance(self.outputs_deleted_at, datetime.datetime):
            outputs_deleted_at = self.outputs_deleted_at.isoformat()
        else:
            outputs_deleted_at = self.outputs_deleted_at

        created_by = self.created_by

        created_at = self.created_at.isoformat()

        ended_at: None | str
        if isinstance(self.ended_at, datetime.datetime):
            ended_at = self.ended_at.isoformat()
        else:
            ended_at = self.ended_at

        image: None | str | Unset
        if isinstance(self.image, Unset):
            image = UNSET
        else:
            image = self.image

        sweep_id: None | str | Unset
        if isinstance(self.sweep_id, Unset):
            sweep_id = UNSET
        else:
            sweep_id = self.sweep_id

        predicted: dict[str, Any] | None | Unset
        if isinstance(self.predicted, Unset):
            predicted = UNSET
        elif isinstance(self.predicted, Prediction):
            predicted = self.predicted.to_dict()
        else:
            predicted = self.predicted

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
                "state": state,
                "reason": reason,
                "cause": cause,
                "exit_status": exit_status,
                "script": script,
                "arguments": arguments,
                "requirements": requirements,
                "code": code,
                "variables": variables,
                "restarts": restarts,
                "restarts_used": restarts_used,
                "composition": composition,
                "composition_id": composition_id,
                "attempts": attempts,
                "progress": progress,
                "measurement": measurement,
                "simulated_fabric": simulated_fabric,
                "output_files": output_files,
                "output_bytes": output_bytes,
                "outputs_deleted_at": outputs_deleted_at,
                "created_by": created_by,
                "created_at": created_at,
                "ended_at": ended_at,
            }
        )
        if image is not UNSET:
            field_dict["image"] = image
        if sweep_id is not UNSET:
            field_dict["sweep_id"] = sweep_id
        if predicted is not UNSET:
            field_dict["predicted"] = predicted
        if owner is not UNSET:
            field_dict["owner"] = owner

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.job_attempt import JobAttempt  # noqa: PLC0415
        from ..models.job_measurement import JobMeasurement  # noqa: PLC0415
        from ..models.prediction import Prediction  # noqa: PLC0415
        from ..models.progress import Progress  # noqa: PLC0415

        d = dict(src_dict)
        id = d.pop("id")

        name = d.pop("name")

        project = d.pop("project")

        state = check_user_job_state(d.pop("state"))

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

        script = d.pop("script")

        arguments = cast(list[str], d.pop("arguments"))

        def _parse_requirements(data: object) -> None | str:
            if data is None:
                return data
            return cast(None | str, data)

        requirements = _parse_requirements(d.pop("requirements"))

        code = d.pop("code")

        variables = cast(list[str], d.pop("variables"))

        restarts = d.pop("restarts")

        restarts_used = d.pop("restarts_used")

        def _parse_composition(data: object) -> None | str:
            if data is None:
                return data
            return cast(None | str, data)

        composition = _parse_composition(d.pop("composition"))

        def _parse_composition_id(data: object) -> None | str:
            if data is None:
                return data
            return cast(None | str, data)

        composition_id = _parse_composition_id(d.pop("composition_id"))

        attempts = []
        _attempts = d.pop("attempts")
        for attempts_item_data in _attempts:
            attempts_item = JobAttempt.from_dict(attempts_item_data)

            attempts.append(attempts_item)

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

        def _parse_measurement(data: object) -> JobMeasurement | None:
            if data is None:
                return data
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                measurement_type_0 = JobMeasurement.from_dict(data)

                return measurement_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(JobMeasurement | None, data)

        measurement = _parse_measurement(d.pop("measurement"))

        simulated_fabric = d.pop("simulated_fabric")

        output_files = d.pop("output_files")

        output_bytes = d.pop("output_bytes")

        def _parse_outputs_deleted_at(data: object) -> datetime.datetime | None:
            if data is None:
                return data
            try:
                if not isinstance(data, str):
                    raise TypeError()
                outputs_deleted_at_type_0 = datetime.datetime.fromisoformat(data)

                return outputs_deleted_at_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(datetime.datetime | None, data)

        outputs_deleted_at = _parse_outputs_deleted_at(d.pop("outputs_deleted_at"))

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

        def _parse_image(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        image = _parse_image(d.pop("image", UNSET))

        def _parse_sweep_id(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        sweep_id = _parse_sweep_id(d.pop("sweep_id", UNSET))

        def _parse_predicted(data: object) -> None | Prediction | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                predicted_type_0 = Prediction.from_dict(data)

                return predicted_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(None | Prediction | Unset, data)

        predicted = _parse_predicted(d.pop("predicted", UNSET))

        def _parse_owner(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        owner = _parse_owner(d.pop("owner", UNSET))

        job = cls(
            id=id,
            name=name,
            project=project,
            state=state,
            reason=reason,
            cause=cause,
            exit_status=exit_status,
            script=script,
            arguments=arguments,
            requirements=requirements,
            code=code,
            variables=variables,
            restarts=restarts,
            restarts_used=restarts_used,
            composition=composition,
            composition_id=composition_id,
            attempts=attempts,
            progress=progress,
            measurement=measurement,
            simulated_fabric=simulated_fabric,
            output_files=output_files,
            output_bytes=output_bytes,
            outputs_deleted_at=outputs_deleted_at,
            created_by=created_by,
            created_at=created_at,
            ended_at=ended_at,
            image=image,
            sweep_id=sweep_id,
            predicted=predicted,
            owner=owner,
        )

        job.additional_properties = d
        return job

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
