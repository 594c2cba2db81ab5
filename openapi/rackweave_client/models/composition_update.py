from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar, cast

from attrs import define as _attrs_define

from ..types import UNSET, Unset

if TYPE_CHECKING:
    from ..models.device_request import DeviceRequest


T = TypeVar("T", bound="CompositionUpdate")


@_attrs_define
class CompositionUpdate:
    """A new shape for a composition. A field left out stays as it is.

    Attributes:
        devices (list[DeviceRequest] | None | Unset):
        p2p (bool | None | Unset):
        mix_gpu_models (bool | None | Unset):
        allow_power_cycle (bool | None | Unset):
        auto_repair (bool | None | Unset):
    """

    devices: list[DeviceRequest] | None | Unset = UNSET
    p2p: bool | None | Unset = UNSET
    mix_gpu_models: bool | None | Unset = UNSET
    allow_power_cycle: bool | None | Unset = UNSET
    auto_repair: bool | None | Unset = UNSET

    def to_dict(self) -> dict[str, Any]:
        devices: list[dict[str, Any]] | None | Unset
        if isinstance(self.devices, Unset):
            devices = UNSET
        elif isinstance(self.devices, list):
            devices = []
            for devices_type_0_item_data in self.devices:
                devices_type_0_item = devices_type_0_item_data.to_dict()
                devices.append(devices_type_0_item)

        else:
            devices = self.devices

        p2p: bool | None | Unset
        if isinstance(self.p2p, Unset):
            p2p = UNSET
        else:
            p2p = self.p2p

        mix_gpu_models: bool | None | Unset
        if isinstance(self.mix_gpu_models, Unset):
            mix_gpu_models = UNSET
        else:
            mix_gpu_models = self.mix_gpu_models

        allow_power_cycle: bool | None | Unset
        if isinstance(self.allow_power_cycle, Unset):
            allow_power_cycle = UNSET
        else:
            allow_power_cycle = self.allow_power_cycle

        auto_repair: bool | None | Unset
        if isinstance(self.auto_repair, Unset):
            auto_repair = UNSET
        else:
            auto_repair = self.auto_repair

        field_dict: dict[str, Any] = {}

        field_dict.update({})
        if devices is not UNSET:
            field_dict["devices"] = devices
        if p2p is not UNSET:
            field_dict["p2p"] = p2p
        if mix_gpu_models is not UNSET:
            field_dict["mix_gpu_models"] = mix_gpu_models
        if allow_power_cycle is not UNSET:
            field_dict["allow_power_cycle"] = allow_power_cycle
        if auto_repair is not UNSET:
            field_dict["auto_repair"] = auto_repair

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.device_request import DeviceRequest  # noqa: PLC0415

        d = dict(src_dict)

        def _parse_devices(data: object) -> list[DeviceRequest] | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, list):
                    raise TypeError()
                devices_type_0 = []
                _devices_type_0 = data
                for devices_type_0_item_data in _devices_type_0:
                    devices_type_0_item = DeviceRequest.from_dict(devices_type_0_item_data)

                    devices_type_0.append(devices_type_0_item)

                return devices_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(list[DeviceRequest] | None | Unset, data)

        devices = _parse_devices(d.pop("devices", UNSET))

        def _parse_p2p(data: object) -> bool | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(bool | None | Unset, data)

        p2p = _parse_p2p(d.pop("p2p", UNSET))

        def _parse_mix_gpu_models(data: object) -> bool | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(bool | None | Unset, data)

        mix_gpu_models = _parse_mix_gpu_models(d.pop("mix_gpu_models", UNSET))

        def _parse_allow_power_cycle(data: object) -> bool | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(bool | None | Unset, data)

        allow_power_cycle = _parse_allow_power_cycle(d.pop("allow_power_cycle", UNSET))

        def _parse_auto_repair(data: object) -> bool | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(bool | None | Unset, data)

        auto_repair = _parse_auto_repair(d.pop("auto_repair", UNSET))

        composition_update = cls(
            devices=devices,
            p2p=p2p,
            mix_gpu_models=mix_gpu_models,
            allow_power_cycle=allow_power_cycle,
            auto_repair=auto_repair,
        )

        return composition_update
