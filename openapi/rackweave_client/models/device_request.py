from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar, cast

from attrs import define as _attrs_define

from ..models.device_kind import DeviceKind, check_device_kind
from ..types import UNSET, Unset

if TYPE_CHECKING:
    from ..models.device_request_labels_type_0 import DeviceRequestLabelsType0


T = TypeVar("T", bound="DeviceRequest")


@_attrs_define
class DeviceRequest:
    """One line of a request: `count` devices of a `kind`, `total_gib` of memory, or a `device`.

    Attributes:
        kind (DeviceKind | None | Unset):
        count (int | None | Unset): How many, for each node.
        total_gib (float | None | Unset): For the kind `memory`, in place of `count`: each node gets units of pooled
            memory that add up to at least this much.
        model (None | str | Unset): The whole name, or words of it that only one model has, such as `a100`. Letter case
            is ignored.
        min_memory_gib (float | None | Unset):
        min_capacity_gib (float | None | Unset):
        labels (DeviceRequestLabelsType0 | None | Unset): Each device must have all of these labels, with these values.
        built_in (bool | None | Unset): True for the host's own devices only, false for pooled ones only. Default:
            either, the host's own first.
        device (None | str | Unset): A device's name or id. Stands alone in its line.
    """

    kind: DeviceKind | None | Unset = UNSET
    count: int | None | Unset = UNSET
    total_gib: float | None | Unset = UNSET
    model: None | str | Unset = UNSET
    min_memory_gib: float | None | Unset = UNSET
    min_capacity_gib: float | None | Unset = UNSET
    labels: DeviceRequestLabelsType0 | None | Unset = UNSET
    built_in: bool | None | Unset = UNSET
    device: None | str | Unset = UNSET

    def to_dict(self) -> dict[str, Any]:
        from ..models.device_request_labels_type_0 import DeviceRequestLabelsType0  # noqa: PLC0415

        kind: None | str | Unset
        if isinstance(self.kind, Unset):
            kind = UNSET
        elif isinstance(self.kind, str):
            kind = self.kind
        else:
            kind = self.kind

        count: int | None | Unset
        if isinstance(self.count, Unset):
            count = UNSET
        else:
            count = self.count

        total_gib: float | None | Unset
        if isinstance(self.total_gib, Unset):
            total_gib = UNSET
        else:
            total_gib = self.total_gib

        model: None | str | Unset
        if isinstance(self.model, Unset):
            model = UNSET
        else:
            model = self.model

        min_memory_gib: float | None | Unset
        if isinstance(self.min_memory_gib, Unset):
            min_memory_gib = UNSET
        else:
            min_memory_gib = self.min_memory_gib

        min_capacity_gib: float | None | Unset
        if isinstance(self.min_capacity_gib, Unset):
            min_capacity_gib = UNSET
        else:
            min_capacity_gib = self.min_capacity_gib

        labels: dict[str, Any] | None | Unset
        if isinstance(self.labels, Unset):
            labels = UNSET
        elif isinstance(self.labels, DeviceRequestLabelsType0):
            labels = self.labels.to_dict()
        else:
            labels = self.labels

        built_in: bool | None | Unset
        if isinstance(self.built_in, Unset):
            built_in = UNSET
        else:
            built_in = self.built_in

        device: None | str | Unset
        if isinstance(self.device, Unset):
            device = UNSET
        else:
            device = self.device

        field_dict: dict[str, Any] = {}

        field_dict.update({})
        if kind is not UNSET:
            field_dict["kind"] = kind
        if count is not UNSET:
            field_dict["count"] = count
        if total_gib is not UNSET:
            field_dict["total_gib"] = total_gib
        if model is not UNSET:
            field_dict["model"] = model
        if min_memory_gib is not UNSET:
            field_dict["min_memory_gib"] = min_memory_gib
        if min_capacity_gib is not UNSET:
            field_dict["min_capacity_gib"] = min_capacity_gib
        if labels is not UNSET:
            field_dict["labels"] = labels
        if built_in is not UNSET:
            field_dict["built_in"] = built_in
        if device is not UNSET:
            field_dict["device"] = device

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.device_request_labels_type_0 import DeviceRequestLabelsType0  # noqa: PLC0415

        d = dict(src_dict)

        def _parse_kind(data: object) -> DeviceKind | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, str):
                    raise TypeError()
                kind_type_0 = check_device_kind(data)

                return kind_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(DeviceKind | None | Unset, data)

        kind = _parse_kind(d.pop("kind", UNSET))

        def _parse_count(data: object) -> int | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(int | None | Unset, data)

        count = _parse_count(d.pop("count", UNSET))

        def _parse_total_gib(data: object) -> float | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(float | None | Unset, data)

        total_gib = _parse_total_gib(d.pop("total_gib", UNSET))

        def _parse_model(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        model = _parse_model(d.pop("model", UNSET))

        def _parse_min_memory_gib(data: object) -> float | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(float | None | Unset, data)

        min_memory_gib = _parse_min_memory_gib(d.pop("min_memory_gib", UNSET))

        def _parse_min_capacity_gib(data: object) -> float | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(float | None | Unset, data)

        min_capacity_gib = _parse_min_capacity_gib(d.pop("min_capacity_gib", UNSET))

        def _parse_labels(data: object) -> DeviceRequestLabelsType0 | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                labels_type_0 = DeviceRequestLabelsType0.from_dict(data)

                return labels_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(DeviceRequestLabelsType0 | None | Unset, data)

        labels = _parse_labels(d.pop("labels", UNSET))

        def _parse_built_in(data: object) -> bool | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(bool | None | Unset, data)

        built_in = _parse_built_in(d.pop("built_in", UNSET))

        def _parse_device(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        device = _parse_device(d.pop("device", UNSET))

        device_request = cls(
            kind=kind,
            count=count,
            total_gib=total_gib,
            model=model,
            min_memory_gib=min_memory_gib,
            min_capacity_gib=min_capacity_gib,
            labels=labels,
            built_in=built_in,
            device=device,
        )

        return device_request
