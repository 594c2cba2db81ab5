from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..types import UNSET, Unset

if TYPE_CHECKING:
    from ..models.curve_point import CurvePoint
    from ..models.hardware import Hardware
    from ..models.host_load import HostLoad
    from ..models.job_measurement_metrics import JobMeasurementMetrics


T = TypeVar("T", bound="JobMeasurement")


@_attrs_define
class JobMeasurement:
    """What was measured of a user's job. It is stored, so every field has a default.

    Attributes:
        seconds (float | None | Unset): How long the script ran.
        rate (float | None | Unset): As the script printed or reported it.
        unit (None | str | Unset):
        first_loss (float | None | Unset):
        last_loss (float | None | Unset):
        curve (list[CurvePoint] | Unset):
        metrics (JobMeasurementMetrics | Unset): The last value of each other figure that the script reported.
        gpu_use (float | None | Unset): The mean over time and GPUs.
        gpu_watts (float | None | Unset): All GPUs together.
        peak_memory_gib (float | None | Unset): The most in use on one GPU or, without GPUs, in RAM.
        link_mbytes_per_s (float | None | Unset): Over the GPUs' PCIe links, both ways, all GPUs together.
        host_load (HostLoad | None | Unset):
        hardware (Hardware | None | Unset):
        notes (list[str] | Unset):
        unsaved_outputs (None | str | Unset): What the last save left out, and why.
    """

    seconds: float | None | Unset = UNSET
    rate: float | None | Unset = UNSET
    unit: None | str | Unset = UNSET
    first_loss: float | None | Unset = UNSET
    last_loss: float | None | Unset = UNSET
    curve: list[CurvePoint] | Unset = UNSET
    metrics: JobMeasurementMetrics | Unset = UNSET
    gpu_use: float | None | Unset = UNSET
    gpu_watts: float | None | Unset = UNSET
    peak_memory_gib: float | None | Unset = UNSET
    link_mbytes_per_s: float | None | Unset = UNSET
    host_load: HostLoad | None | Unset = UNSET
    hardware: Hardware | None | Unset = UNSET
    notes: list[str] | Unset = UNSET
    unsaved_outputs: None | str | Unset = UNSET
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        from ..models.hardware import Hardware  # noqa: PLC0415
        from ..models.host_load import HostLoad  # noqa: PLC0415

        seconds: float | None | Unset
        if isinstance(self.seconds, Unset):
            seconds = UNSET
        else:
            seconds = self.seconds

        rate: float | None | Unset
        if isinstance(self.rate, Unset):
            rate = UNSET
        else:
            rate = self.rate

        unit: None | str | Unset
        if isinstance(self.unit, Unset):
            unit = UNSET
        else:
            unit = self.unit

        first_loss: float | None | Unset
        if isinstance(self.first_loss, Unset):
            first_loss = UNSET
        else:
            first_loss = self.first_loss

        last_loss: float | None | Unset
        if isinstance(self.last_loss, Unset):
            last_loss = UNSET
        else:
            last_loss = self.last_loss

        curve: list[dict[str, Any]] | Unset = UNSET
        if not isinstance(self.curve, Unset):
            curve = []
            for curve_item_data in self.curve:
                curve_item = curve_item_data.to_dict()
                curve.append(curve_item)

        metrics: dict[str, Any] | Unset = UNSET
        if not isinstance(self.metrics, Unset):
            metrics = self.metrics.to_dict()

        gpu_use: float | None | Unset
        if isinstance(self.gpu_use, Unset):
            gpu_use = UNSET
        else:
            gpu_use = self.gpu_use

        gpu_watts: float | None | Unset
        if isinstance(self.gpu_watts, Unset):
            gpu_watts = UNSET
        else:
            gpu_watts = self.gpu_watts

        peak_memory_gib: float | None | Unset
        if isinstance(self.peak_memory_gib, Unset):
            peak_memory_gib = UNSET
        else:
            peak_memory_gib = self.peak_memory_gib

        link_mbytes_per_s: float | None | Unset
        if isinstance(self.link_mbytes_per_s, Unset):
            link_mbytes_per_s = UNSET
        else:
            link_mbytes_per_s = self.link_mbytes_per_s

        host_load: dict[str, Any] | None | Unset
        if isinstance(self.host_load, Unset):
            host_load = UNSET
        elif isinstance(self.host_load, HostLoad):
            host_load = self.host_load.to_dict()
        else:
            host_load = self.host_load

        hardware: dict[str, Any] | None | Unset
        if isinstance(self.hardware, Unset):
            hardware = UNSET
        elif isinstance(self.hardware, Hardware):
            hardware = self.hardware.to_dict()
        else:
            hardware = self.hardware

        notes: list[str] | Unset = UNSET
        if not isinstance(self.notes, Unset):
            notes = self.notes

        unsaved_outputs: None | str | Unset
        if isinstance(self.unsaved_outputs, Unset):
            unsaved_outputs = UNSET
        else:
            unsaved_outputs = self.unsaved_outputs

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update({})
        if seconds is not UNSET:
            field_dict["seconds"] = seconds
        if rate is not UNSET:
            field_dict["rate"] = rate
        if unit is not UNSET:
            field_dict["unit"] = unit
        if first_loss is not UNSET:
            field_dict["first_loss"] = first_loss
        if last_loss is not UNSET:
            field_dict["last_loss"] = last_loss
        if curve is not UNSET:
            field_dict["curve"] = curve
        if metrics is not UNSET:
            field_dict["metrics"] = metrics
        if gpu_use is not UNSET:
            field_dict["gpu_use"] = gpu_use
        if gpu_watts is not UNSET:
            field_dict["gpu_watts"] = gpu_watts
        if peak_memory_gib is not UNSET:
            field_dict["peak_memory_gib"] = peak_memory_gib
        if link_mbytes_per_s is not UNSET:
            field_dict["link_mbytes_per_s"] = link_mbytes_per_s
        if host_load is not UNSET:
            field_dict["host_load"] = host_load
        if hardware is not UNSET:
            field_dict["hardware"] = hardware
        if notes is not UNSET:
            field_dict["notes"] = notes
        if unsaved_outputs is not UNSET:
            field_dict["unsaved_outputs"] = unsaved_outputs

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.curve_point import CurvePoint  # noqa: PLC0415
        from ..models.hardware import Hardware  # noqa: PLC0415
        from ..models.host_load import HostLoad  # noqa: PLC0415
        from ..models.job_measurement_metrics import JobMeasurementMetrics  # noqa: PLC0415

        d = dict(src_dict)

        def _parse_seconds(data: object) -> float | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(float | None | Unset, data)

        seconds = _parse_seconds(d.pop("seconds", UNSET))

        def _parse_rate(data: object) -> float | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(float | None | Unset, data)

        rate = _parse_rate(d.pop("rate", UNSET))

        def _parse_unit(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        unit = _parse_unit(d.pop("unit", UNSET))

        def _parse_first_loss(data: object) -> float | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(float | None | Unset, data)

        first_loss = _parse_first_loss(d.pop("first_loss", UNSET))

        def _parse_last_loss(data: object) -> float | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(float | None | Unset, data)

        last_loss = _parse_last_loss(d.pop("last_loss", UNSET))

        _curve = d.pop("curve", UNSET)
        curve: list[CurvePoint] | Unset = UNSET
        if _curve is not UNSET:
            curve = []
            for curve_item_data in _curve:
                curve_item = CurvePoint.from_dict(curve_item_data)

                curve.append(curve_item)

        _metrics = d.pop("metrics", UNSET)
        metrics: JobMeasurementMetrics | Unset
        if isinstance(_metrics, Unset):
            metrics = UNSET
        else:
            metrics = JobMeasurementMetrics.from_dict(_metrics)

        def _parse_gpu_use(data: object) -> float | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(float | None | Unset, data)

        gpu_use = _parse_gpu_use(d.pop("gpu_use", UNSET))

        def _parse_gpu_watts(data: object) -> float | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(float | None | Unset, data)

        gpu_watts = _parse_gpu_watts(d.pop("gpu_watts", UNSET))

        def _parse_peak_memory_gib(data: object) -> float | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(float | None | Unset, data)

        peak_memory_gib = _parse_peak_memory_gib(d.pop("peak_memory_gib", UNSET))

        def _parse_link_mbytes_per_s(data: object) -> float | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(float | None | Unset, data)

        link_mbytes_per_s = _parse_link_mbytes_per_s(d.pop("link_mbytes_per_s", UNSET))

        def _parse_host_load(data: object) -> HostLoad | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                host_load_type_0 = HostLoad.from_dict(data)

                return host_load_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(HostLoad | None | Unset, data)

        host_load = _parse_host_load(d.pop("host_load", UNSET))

        def _parse_hardware(data: object) -> Hardware | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                hardware_type_0 = Hardware.from_dict(data)

                return hardware_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(Hardware | None | Unset, data)

        hardware = _parse_hardware(d.pop("hardware", UNSET))

        notes = cast(list[str], d.pop("notes", UNSET))

        def _parse_unsaved_outputs(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        unsaved_outputs = _parse_unsaved_outputs(d.pop("unsaved_outputs", UNSET))

        job_measurement = cls(
            seconds=seconds,
            rate=rate,
            unit=unit,
            first_loss=first_loss,
            last_loss=last_loss,
            curve=curve,
            metrics=metrics,
            gpu_use=gpu_use,
            gpu_watts=gpu_watts,
            peak_memory_gib=peak_memory_gib,
            link_mbytes_per_s=link_mbytes_per_s,
            host_load=host_load,
            hardware=hardware,
            notes=notes,
            unsaved_outputs=unsaved_outputs,
        )

        job_measurement.additional_properties = d
        return job_measurement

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
