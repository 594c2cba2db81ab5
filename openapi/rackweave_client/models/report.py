from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar, cast

from attrs import define as _attrs_define

from ..types import UNSET, Unset

if TYPE_CHECKING:
    from ..models.measurement import Measurement
    from ..models.progress import Progress


T = TypeVar("T", bound="Report")


@_attrs_define
class Report:
    """News of a running benchmark. `measurement` or `error` ends it.

    Attributes:
        instance (str):
        first_line (int | Unset): The number of `lines[0]`, which makes a report safe to repeat. Default: 1.
        lines (list[str] | Unset):
        progress (None | Progress | Unset):
        measurement (Measurement | None | Unset):
        error (None | str | Unset):
    """

    instance: str
    first_line: int | Unset = 1
    lines: list[str] | Unset = UNSET
    progress: None | Progress | Unset = UNSET
    measurement: Measurement | None | Unset = UNSET
    error: None | str | Unset = UNSET

    def to_dict(self) -> dict[str, Any]:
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

        measurement: dict[str, Any] | None | Unset
        if isinstance(self.measurement, Unset):
            measurement = UNSET
        elif isinstance(self.measurement, Measurement):
            measurement = self.measurement.to_dict()
        else:
            measurement = self.measurement

        error: None | str | Unset
        if isinstance(self.error, Unset):
            error = UNSET
        else:
            error = self.error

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
        if measurement is not UNSET:
            field_dict["measurement"] = measurement
        if error is not UNSET:
            field_dict["error"] = error

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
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

        def _parse_error(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        error = _parse_error(d.pop("error", UNSET))

        report = cls(
            instance=instance,
            first_line=first_line,
            lines=lines,
            progress=progress,
            measurement=measurement,
            error=error,
        )

        return report
