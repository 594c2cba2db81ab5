from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..models.gpu_reading_throttled_by_type_0_item import (
    GpuReadingThrottledByType0Item,
    check_gpu_reading_throttled_by_type_0_item,
)
from ..types import UNSET, Unset

T = TypeVar("T", bound="GpuReading")


@_attrs_define
class GpuReading:
    """All that was measured of one GPU. What its driver cannot report is null.

    Attributes:
        matrix_tflops (float | None | Unset): Dense, in 16 bits.
        memory_gbytes_per_s (float | None | Unset): Read plus written.
        from_host_gbytes_per_s (float | None | Unset):
        to_host_gbytes_per_s (float | None | Unset):
        uuid (None | str | Unset):
        together_gbytes_per_s (float | None | Unset): From the host, while all of the node's GPUs were copying.
        memory_tested_gib (float | None | Unset):
        wrong_products (int | Unset):  Default: 0.
        wrong_words (int | Unset):  Default: 0.
        host_link_corrupts (bool | Unset):  Default: False.
        uncorrected_ecc_errors (int | None | Unset): Since the driver's load.
        corrected_ecc_errors (int | None | Unset):
        row_remapping_failed (bool | None | Unset):
        xids (list[int] | None | Unset): The Xid errors that came during the check.
        throttled_by (list[GpuReadingThrottledByType0Item] | None | Unset):
        hottest_celsius (int | None | Unset):
        other_processes (int | None | Unset):
        error (None | str | Unset): Why its tests did not finish.
    """

    matrix_tflops: float | None | Unset = UNSET
    memory_gbytes_per_s: float | None | Unset = UNSET
    from_host_gbytes_per_s: float | None | Unset = UNSET
    to_host_gbytes_per_s: float | None | Unset = UNSET
    uuid: None | str | Unset = UNSET
    together_gbytes_per_s: float | None | Unset = UNSET
    memory_tested_gib: float | None | Unset = UNSET
    wrong_products: int | Unset = 0
    wrong_words: int | Unset = 0
    host_link_corrupts: bool | Unset = False
    uncorrected_ecc_errors: int | None | Unset = UNSET
    corrected_ecc_errors: int | None | Unset = UNSET
    row_remapping_failed: bool | None | Unset = UNSET
    xids: list[int] | None | Unset = UNSET
    throttled_by: list[GpuReadingThrottledByType0Item] | None | Unset = UNSET
    hottest_celsius: int | None | Unset = UNSET
    other_processes: int | None | Unset = UNSET
    error: None | str | Unset = UNSET
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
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

        uuid: None | str | Unset
        if isinstance(self.uuid, Unset):
            uuid = UNSET
        else:
            uuid = self.uuid

        together_gbytes_per_s: float | None | Unset
        if isinstance(self.together_gbytes_per_s, Unset):
            together_gbytes_per_s = UNSET
        else:
            together_gbytes_per_s = self.together_gbytes_per_s

        memory_tested_gib: float | None | Unset
        if isinstance(self.memory_tested_gib, Unset):
            memory_tested_gib = UNSET
        else:
            memory_tested_gib = self.memory_tested_gib

        wrong_products = self.wrong_products

        wrong_words = self.wrong_words

        host_link_corrupts = self.host_link_corrupts

        uncorrected_ecc_errors: int | None | Unset
        if isinstance(self.uncorrected_ecc_errors, Unset):
            uncorrected_ecc_errors = UNSET
        else:
            uncorrected_ecc_errors = self.uncorrected_ecc_errors

        corrected_ecc_errors: int | None | Unset
        if isinstance(self.corrected_ecc_errors, Unset):
            corrected_ecc_errors = UNSET
        else:
            corrected_ecc_errors = self.corrected_ecc_errors

        row_remapping_failed: bool | None | Unset
        if isinstance(self.row_remapping_failed, Unset):
            row_remapping_failed = UNSET
        else:
            row_remapping_failed = self.row_remapping_failed

        xids: list[int] | None | Unset
        if isinstance(self.xids, Unset):
            xids = UNSET
        elif isinstance(self.xids, list):
            xids = self.xids

        else:
            xids = self.xids

        throttled_by: list[str] | None | Unset
        if isinstance(self.throttled_by, Unset):
            throttled_by = UNSET
        elif isinstance(self.throttled_by, list):
            throttled_by = []
            for throttled_by_type_0_item_data in self.throttled_by:
                throttled_by_type_0_item: str = throttled_by_type_0_item_data
                throttled_by.append(throttled_by_type_0_item)

        else:
            throttled_by = self.throttled_by

        hottest_celsius: int | None | Unset
        if isinstance(self.hottest_celsius, Unset):
            hottest_celsius = UNSET
        else:
            hottest_celsius = self.hottest_celsius

        other_processes: int | None | Unset
        if isinstance(self.other_processes, Unset):
            other_processes = UNSET
        else:
            other_processes = self.other_processes

        error: None | str | Unset
        if isinstance(self.error, Unset):
            error = UNSET
        else:
            error = self.error

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update({})
        if matrix_tflops is not UNSET:
            field_dict["matrix_tflops"] = matrix_tflops
        if memory_gbytes_per_s is not UNSET:
            field_dict["memory_gbytes_per_s"] = memory_gbytes_per_s
        if from_host_gbytes_per_s is not UNSET:
            field_dict["from_host_gbytes_per_s"] = from_host_gbytes_per_s
        if to_host_gbytes_per_s is not UNSET:
            field_dict["to_host_gbytes_per_s"] = to_host_gbytes_per_s
        if uuid is not UNSET:
            field_dict["uuid"] = uuid
        if together_gbytes_per_s is not UNSET:
            field_dict["together_gbytes_per_s"] = together_gbytes_per_s
        if memory_tested_gib is not UNSET:
            field_dict["memory_tested_gib"] = memory_tested_gib
        if wrong_products is not UNSET:
            field_dict["wrong_products"] = wrong_products
        if wrong_words is not UNSET:
            field_dict["wrong_words"] = wrong_words
        if host_link_corrupts is not UNSET:
            field_dict["host_link_corrupts"] = host_link_corrupts
        if uncorrected_ecc_errors is not UNSET:
            field_dict["uncorrected_ecc_errors"] = uncorrected_ecc_errors
        if corrected_ecc_errors is not UNSET:
            field_dict["corrected_ecc_errors"] = corrected_ecc_errors
        if row_remapping_failed is not UNSET:
            field_dict["row_remapping_failed"] = row_remapping_failed
        if xids is not UNSET:
            field_dict["xids"] = xids
        if throttled_by is not UNSET:
            field_dict["throttled_by"] = throttled_by
        if hottest_celsius is not UNSET:
            field_dict["hottest_celsius"] = hottest_celsius
        if other_processes is not UNSET:
            field_dict["other_processes"] = other_processes
        if error is not UNSET:
            field_dict["error"] = error

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        d = dict(src_dict)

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

        def _parse_uuid(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        uuid = _parse_uuid(d.pop("uuid", UNSET))

        def _parse_together_gbytes_per_s(data: object) -> float | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(float | None | Unset, data)

        together_gbytes_per_s = _parse_together_gbytes_per_s(d.pop("together_gbytes_per_s", UNSET))

        def _parse_memory_tested_gib(data: object) -> float | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(float | None | Unset, data)

        memory_tested_gib = _parse_memory_tested_gib(d.pop("memory_tested_gib", UNSET))

        wrong_products = d.pop("wrong_products", UNSET)

        wrong_words = d.pop("wrong_words", UNSET)

        host_link_corrupts = d.pop("host_link_corrupts", UNSET)

        def _parse_uncorrected_ecc_errors(data: object) -> int | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(int | None | Unset, data)

        uncorrected_ecc_errors = _parse_uncorrected_ecc_errors(
            d.pop("uncorrected_ecc_errors", UNSET)
        )

        def _parse_corrected_ecc_errors(data: object) -> int | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(int | None | Unset, data)

        corrected_ecc_errors = _parse_corrected_ecc_errors(d.pop("corrected_ecc_errors", UNSET))

        def _parse_row_remapping_failed(data: object) -> bool | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(bool | None | Unset, data)

        row_remapping_failed = _parse_row_remapping_failed(d.pop("row_remapping_failed", UNSET))

        def _parse_xids(data: object) -> list[int] | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, list):
                    raise TypeError()
                xids_type_0 = cast(list[int], data)

                return xids_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(list[int] | None | Unset, data)

        xids = _parse_xids(d.pop("xids", UNSET))

        def _parse_throttled_by(
            data: object,
        ) -> list[GpuReadingThrottledByType0Item] | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, list):
                    raise TypeError()
                throttled_by_type_0 = []
                _throttled_by_type_0 = data
                for throttled_by_type_0_item_data in _throttled_by_type_0:
                    throttled_by_type_0_item = check_gpu_reading_throttled_by_type_0_item(
                        throttled_by_type_0_item_data
                    )

                    throttled_by_type_0.append(throttled_by_type_0_item)

                return throttled_by_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(list[GpuReadingThrottledByType0Item] | None | Unset, data)

        throttled_by = _parse_throttled_by(d.pop("throttled_by", UNSET))

        def _parse_hottest_celsius(data: object) -> int | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(int | None | Unset, data)

        hottest_celsius = _parse_hottest_celsius(d.pop("hottest_celsius", UNSET))

        def _parse_other_processes(data: object) -> int | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(int | None | Unset, data)

        other_processes = _parse_other_processes(d.pop("other_processes", UNSET))

        def _parse_error(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        error = _parse_error(d.pop("error", UNSET))

        gpu_reading = cls(
            matrix_tflops=matrix_tflops,
            memory_gbytes_per_s=memory_gbytes_per_s,
            from_host_gbytes_per_s=from_host_gbytes_per_s,
            to_host_gbytes_per_s=to_host_gbytes_per_s,
            uuid=uuid,
            together_gbytes_per_s=together_gbytes_per_s,
            memory_tested_gib=memory_tested_gib,
            wrong_products=wrong_products,
            wrong_words=wrong_words,
            host_link_corrupts=host_link_corrupts,
            uncorrected_ecc_errors=uncorrected_ecc_errors,
            corrected_ecc_errors=corrected_ecc_errors,
            row_remapping_failed=row_remapping_failed,
            xids=xids,
            throttled_by=throttled_by,
            hottest_celsius=hottest_celsius,
            other_processes=other_processes,
            error=error,
        )

        gpu_reading.additional_properties = d
        return gpu_reading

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
