from __future__ import annotations

import datetime
from collections.abc import Mapping
from typing import Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..models.verdict import Verdict, check_verdict
from ..types import UNSET, Unset

T = TypeVar("T", bound="LastCheck")


@_attrs_define
class LastCheck:
    """The latest check of a GPU.

    Attributes:
        verdict (Verdict): From best to worst.
        findings (list[str]): Each is worded to follow the GPU's name.
        time (datetime.datetime):
        benchmark_id (None | str):
        by_server (bool): False if it ran on a project's own composition.
        matrix_tflops (float | None | Unset): Dense, in 16 bits.
        memory_gbytes_per_s (float | None | Unset): Read plus written.
        from_host_gbytes_per_s (float | None | Unset):
        to_host_gbytes_per_s (float | None | Unset):
        compared_with (list[str] | Unset):
        simulated (bool | Unset): If true, it says nothing of the device. Default: False.
        burn_in_seconds (int | Unset):  Default: 0.
    """

    verdict: Verdict
    findings: list[str]
    time: datetime.datetime
    benchmark_id: None | str
    by_server: bool
    matrix_tflops: float | None | Unset = UNSET
    memory_gbytes_per_s: float | None | Unset = UNSET
    from_host_gbytes_per_s: float | None | Unset = UNSET
    to_host_gbytes_per_s: float | None | Unset = UNSET
    compared_with: list[str] | Unset = UNSET
    simulated: bool | Unset = False
    burn_in_seconds: int | Unset = 0
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        verdict: str = self.verdict

        findings = self.findings

        time = self.time.isoformat()

        benchmark_id: None | str
        benchmark_id = self.benchmark_id

        by_server = self.by_server

        matrix_tflops: float | None | Unset
        if isinstance(self.matrix_tflops, Unset):
            matrix_tflops = UNSET
        else:
            matrix_tflops = self.matrix_tflops

        memory_gbytes_per_s: float | None | Unset
        if isinstance(self.memory_gbytes_per_s, Unset):
            memory_gbytes_per_s = UNSET
        else:
            memory_gbytes_per_s = self.memory_gbytes_per_s

        from_host_gbytes_per_s: float | None | Unset
        if isinstance(self.from_host_gbytes_per_s, Unset):
            from_host_gbytes_per_s = UNSET
        else:
            from_host_gbytes_per_s = self.from_host_gbytes_per_s

        to_host_gbytes_per_s: float | None | Unset
        if isinstance(self.to_host_gbytes_per_s, Unset):
            to_host_gbytes_per_s = UNSET
        else:
            to_host_gbytes_per_s = self.to_host_gbytes_per_s

        compared_with: list[str] | Unset = UNSET
        if not isinstance(self.compared_with, Unset):
            compared_with = self.compared_with

        simulated = self.simulated

        burn_in_seconds = self.burn_in_seconds

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "verdict": verdict,
                "findings": findings,
                "time": time,
                "benchmark_id": benchmark_id,
                "by_server": by_server,
            }
        )
        if matrix_tflops is not UNSET:
            field_dict["matrix_tflops"] = matrix_tflops
        if memory_gbytes_per_s is not UNSET:
            field_dict["memory_gbytes_per_s"] = memory_gbytes_per_s
        if from_host_gbytes_per_s is not UNSET:
            field_dict["from_host_gbytes_per_s"] = from_host_gbytes_per_s
        if to_host_gbytes_per_s is not UNSET:
            field_dict["to_host_gbytes_per_s"] = to_host_gbytes_per_s
        if compared_with is not UNSET:
            field_dict["compared_with"] = compared_with
        if simulated is not UNSET:
            field_dict["simulated"] = simulated
        if burn_in_seconds is not UNSET:
            field_dict["burn_in_seconds"] = burn_in_seconds

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        d = dict(src_dict)
        verdict = check_verdict(d.pop("verdict"))

        findings = cast(list[str], d.pop("findings"))

        time = datetime.datetime.fromisoformat(d.pop("time"))

        def _parse_benchmark_id(data: object) -> None | str:
            if data is None:
                return data
            return cast(None | str, data)

        benchmark_id = _parse_benchmark_id(d.pop("benchmark_id"))

        by_server = d.pop("by_server")

        def _parse_matrix_tflops(data: object) -> float | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(float | None | Unset, data)

        matrix_tflops = _parse_matrix_tflops(d.pop("matrix_tflops", UNSET))

        def _parse_memory_gbytes_per_s(data: object) -> float | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(float | None | Unset, data)

        memory_gbytes_per_s = _parse_memory_gbytes_per_s(d.pop("memory_gbytes_per_s", UNSET))

        def _parse_from_host_gbytes_per_s(data: object) -> float | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(float | None | Unset, data)

        from_host_gbytes_per_s = _parse_from_host_gbytes_per_s(
            d.pop("from_host_gbytes_per_s", UNSET)
        )

        def _parse_to_host_gbytes_per_s(data: object) -> float | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(float | None | Unset, data)

        to_host_gbytes_per_s = _parse_to_host_gbytes_per_s(d.pop("to_host_gbytes_per_s", UNSET))

        compared_with = cast(list[str], d.pop("compared_with", UNSET))

        simulated = d.pop("simulated", UNSET)

        burn_in_seconds = d.pop("burn_in_seconds", UNSET)

        last_check = cls(
            verdict=verdict,
            findings=findings,
            time=time,
            benchmark_id=benchmark_id,
            by_server=by_server,
            matrix_tflops=matrix_tflops,
            memory_gbytes_per_s=memory_gbytes_per_s,
            from_host_gbytes_per_s=from_host_gbytes_per_s,
            to_host_gbytes_per_s=to_host_gbytes_per_s,
            compared_with=compared_with,
            simulated=simulated,
            burn_in_seconds=burn_in_seconds,
        )

        last_check.additional_properties = d
        return last_check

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
