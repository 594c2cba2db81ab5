from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar, cast

from attrs import define as _attrs_define

from ..models.cause import Cause, check_cause
from ..types import UNSET, Unset

if TYPE_CHECKING:
    from ..models.endpoint import Endpoint
    from ..models.job_measurement import JobMeasurement
    from ..models.measurement import Measurement
    from ..models.progress import Progress


T = TypeVar("T", bound="Report")


@_attrs_define
class Report:
    """An update on a running job. `measurement`, `done` or `error` ends this node's part.

    Every node of a user's job ends with `done` or `error`, and never sends `measurement`.

        Attributes:
            instance (str):
            first_line (int | Unset): The number of `lines[0]`, which makes a report safe to repeat. Default: 1.
            lines (list[str] | Unset):
            progress (None | Progress | Unset):
            prepared (Endpoint | None | Unset): Sent while waiting for other nodes.
            measurement (Measurement | None | Unset):
            done (bool | Unset): This node is done; another has the figures. Default: False.
            error (None | str | Unset):
            cause (Cause | None | Unset): Null if it only stopped as it was told.
            exit_status (int | None | Unset): Of a user's script, in the final report; 128 + N for the signal N. Null if the
                script never started.
            job_measurement (JobMeasurement | None | Unset): Of this node's part in a user's job, so far or in the end.
            saving (bool | Unset): The script has ended, and its last outputs are being sent. Default: False.
    """

    instance: str
    first_line: int | Unset = 1
    lines: list[str] | Unset = UNSET
    progress: None | Progress | Unset = UNSET
    prepared: Endpoint | None | Unset = UNSET
    measurement: Measurement | None | Unset = UNSET
    done: bool | Unset = False
    error: None | str | Unset = UNSET
    cause: Cause | None | Unset = UNSET
    exit_status: int | None | Unset = UNSET
    job_measurement: JobMeasurement | None | Unset = UNSET
    saving: bool | Unset = False

    def to_dict(self) -> dict[str, Any]:
        from ..models.endpoint import Endpoint  # noqa: PLC0415
        from ..models.job_measurement import JobMeasurement  # noqa: PLC0415
        from ..models.measurement import Measurement  # noqa: PLC0415
        from ..models.progress import Progress  # noqa: PLC0415

        instance = self.instance

        first_line = self.first_line

        lines: list[str] | Unset = UNSET
        if not isinstance(self.lines, Unset):
            lines = self.lines

        progress: dict[str, Any] | None | Unset
        if isinstance(self.progress, Unset):
            progress = UNSET
        elif isinstance(self.progress, Progress):
            progress = self.progress.to_dict()
        else:
            progress = self.progress

        prepared: dict[str, Any] | None | Unset
        if isinstance(self.prepared, Unset):
            prepared = UNSET
        elif isinstance(self.prepared, Endpoint):
            prepared = self.prepared.to_dict()
        else:
            prepared = self.prepared

        measurement: dict[str, Any] | None | Unset
        if isinstance(self.measurement, Unset):
            measurement = UNSET
        elif isinstance(self.measurement, Measurement):
            measurement = self.measurement.to_dict()
        else:
            measurement = self.measurement

        done = self.done

        error: None | str | Unset
        if isinstance(self.error, Unset):
            error = UNSET
        else:
            error = self.error

        cause: None | str | Unset
        if isinstance(self.cause, Unset):
            cause = UNSET
        elif isinstance(self.cause, str):
            cause = self.cause
        else:
            cause = self.cause

        exit_status: int | None | Unset
        if isinstance(self.exit_status, Unset):
            exit_status = UNSET
        else:
            exit_status = self.exit_status

        job_measurement: dict[str, Any] | None | Unset
        if isinstance(self.job_measurement, Unset):
            job_measurement = UNSET
        elif isinstance(self.job_measurement, JobMeasurement):
            job_measurement = self.job_measurement.to_dict()
        else:
            job_measurement = self.job_measurement

        saving = self.saving

        field_dict: dict[str, Any] = {}

        field_dict.update(
            {
                "instance": instance,
            }
        )
        if first_line is not UNSET:
            field_dict["first_line"] = first_line
        if lines is not UNSET:
            field_dict["lines"] = lines
        if progress is not UNSET:
            field_dict["progress"] = progress
        if prepared is not UNSET:
            field_dict["prepared"] = prepared
        if measurement is not UNSET:
            field_dict["measurement"] = measurement
        if done is not UNSET:
            field_dict["done"] = done
        if error is not UNSET:
            field_dict["error"] = error
        if cause is not UNSET:
            field_dict["cause"] = cause
        if exit_status is not UNSET:
            field_dict["exit_status"] = exit_status
        if job_measurement is not UNSET:
            field_dict["job_measurement"] = job_measurement
        if saving is not UNSET:
            field_dict["saving"] = saving

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.endpoint import Endpoint  # noqa: PLC0415
        from ..models.job_measurement import JobMeasurement  # noqa: PLC0415
        from ..models.measurement import Measurement  # noqa: PLC0415
        from ..models.progress import Progress  # noqa: PLC0415

        d = dict(src_dict)
        instance = d.pop("instance")

        first_line = d.pop("first_line", UNSET)

        lines = cast(list[str], d.pop("lines", UNSET))

        def _parse_progress(data: object) -> None | Progress | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                progress_type_0 = Progress.from_dict(data)

                return progress_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(None | Progress | Unset, data)

        progress = _parse_progress(d.pop("progress", UNSET))

        def _parse_prepared(data: object) -> Endpoint | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                prepared_type_0 = Endpoint.from_dict(data)

                return prepared_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(Endpoint | None | Unset, data)

        prepared = _parse_prepared(d.pop("prepared", UNSET))

        def _parse_measurement(data: object) -> Measurement | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                measurement_type_0 = Measurement.from_dict(data)

                return measurement_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(Measurement | None | Unset, data)

        measurement = _parse_measurement(d.pop("measurement", UNSET))

        done = d.pop("done", UNSET)

        def _parse_error(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        error = _parse_error(d.pop("error", UNSET))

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

        def _parse_exit_status(data: object) -> int | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(int | None | Unset, data)

        exit_status = _parse_exit_status(d.pop("exit_status", UNSET))

        def _parse_job_measurement(data: object) -> JobMeasurement | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                job_measurement_type_0 = JobMeasurement.from_dict(data)

                return job_measurement_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(JobMeasurement | None | Unset, data)

        job_measurement = _parse_job_measurement(d.pop("job_measurement", UNSET))

        saving = d.pop("saving", UNSET)

        report = cls(
            instance=instance,
            first_line=first_line,
            lines=lines,
            progress=progress,
            prepared=prepared,
            measurement=measurement,
            done=done,
            error=error,
            cause=cause,
            exit_status=exit_status,
            job_measurement=job_measurement,
            saving=saving,
        )

        return report
