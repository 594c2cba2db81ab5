from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar, cast

from attrs import define as _attrs_define

from ..types import UNSET, Unset

if TYPE_CHECKING:
    from ..models.device_request import DeviceRequest


T = TypeVar("T", bound="CompositionSpec")


@_attrs_define
class CompositionSpec:
    """A composition to make.

    Attributes:
        devices (list[DeviceRequest]): What each node is to have.
        name (str): Unique among the project's live compositions.
        p2p (bool | None | Unset): GPU peer-to-peer, which takes effect from two GPUs. Default: on where the fabric has
            it.
        mix_gpu_models (bool | Unset): Whether GPUs of no stated model may differ in model. Default: False.
        node_count (int | Unset): How many nodes, all alike. Default: 1.
        host (None | str | Unset): Default: any free host.
        fabric (None | str | Unset): Default: any fabric.
        allow_power_cycle (bool | Unset): Whether a host that cannot hot-plug may be switched off for each change, the
            release included. Default: False.
        auto_repair (bool | Unset): Whether a spare replaces a broken device with no request. Default: False.
        project (None | str | Unset): Default: the token's project, or `default` for an admin.
    """

    devices: list[DeviceRequest]
    name: str
    p2p: bool | None | Unset = UNSET
    mix_gpu_models: bool | Unset = False
    node_count: int | Unset = 1
    host: None | str | Unset = UNSET
    fabric: None | str | Unset = UNSET
    allow_power_cycle: bool | Unset = False
    auto_repair: bool | Unset = False
    project: None | str | Unset = UNSET

    def to_dict(self) -> dict[str, Any]:
        devices = []
        for devices_item_data in self.devices:
            devices_item = devices_item_data.to_dict()
            devices.append(devices_item)

        name = self.name

        p2p: bool | None | Unset
        if isinstance(self.p2p, Unset):
            p2p = UNSET
        else:
            p2p = self.p2p

        mix_gpu_models = self.mix_gpu_models

        node_count = self.node_count

        host: None | str | Unset
        if isinstance(self.host, Unset):
            host = UNSET
        else:
            host = self.host

        fabric: None | str | Unset
        if isinstance(self.fabric, Unset):
            fabric = UNSET
        else:
            fabric = self.fabric

        allow_power_cycle = self.allow_power_cycle

        auto_repair = self.auto_repair

        project: None | str | Unset
        if isinstance(self.project, Unset):
            project = UNSET
        else:
            project = self.project

        field_dict: dict[str, Any] = {}

        field_dict.update(
            {
                "devices": devices,
                "name": name,
            }
        )
        if p2p is not UNSET:
            field_dict["p2p"] = p2p
        if mix_gpu_models is not UNSET:
            field_dict["mix_gpu_models"] = mix_gpu_models
        if node_count is not UNSET:
            field_dict["node_count"] = node_count
        if host is not UNSET:
            field_dict["host"] = host
        if fabric is not UNSET:
            field_dict["fabric"] = fabric
        if allow_power_cycle is not UNSET:
            field_dict["allow_power_cycle"] = allow_power_cycle
        if auto_repair is not UNSET:
            field_dict["auto_repair"] = auto_repair
        if project is not UNSET:
            field_dict["project"] = project

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.device_request import DeviceRequest  # noqa: PLC0415

        d = dict(src_dict)
        devices = []
        _devices = d.pop("devices")
        for devices_item_data in _devices:
            devices_item = DeviceRequest.from_dict(devices_item_data)

            devices.append(devices_item)

        name = d.pop("name")

        def _parse_p2p(data: object) -> bool | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(bool | None | Unset, data)

        p2p = _parse_p2p(d.pop("p2p", UNSET))

        mix_gpu_models = d.pop("mix_gpu_models", UNSET)

        node_count = d.pop("node_count", UNSET)

        def _parse_host(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        host = _parse_host(d.pop("host", UNSET))

        def _parse_fabric(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        fabric = _parse_fabric(d.pop("fabric", UNSET))

        allow_power_cycle = d.pop("allow_power_cycle", UNSET)

        auto_repair = d.pop("auto_repair", UNSET)

        def _parse_project(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        project = _parse_project(d.pop("project", UNSET))

        composition_spec = cls(
            devices=devices,
            name=name,
            p2p=p2p,
            mix_gpu_models=mix_gpu_models,
            node_count=node_count,
            host=host,
            fabric=fabric,
            allow_power_cycle=allow_power_cycle,
            auto_repair=auto_repair,
            project=project,
        )

        return composition_spec
