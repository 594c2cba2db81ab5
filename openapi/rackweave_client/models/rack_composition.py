from __future__ import annotations

import datetime
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar, cast

from attrs import define as _attrs_define

from ..models.affinity import Affinity, check_affinity
from ..types import UNSET, Unset

if TYPE_CHECKING:
    from ..models.device_request import DeviceRequest
    from ..models.volume_request import VolumeRequest


T = TypeVar("T", bound="RackComposition")


@_attrs_define
class RackComposition:
    """A composition that should exist. Give its whole shape; omitted settings are unchanged.

    Attributes:
        name (str): Unique among the project's live compositions.
        devices (list[DeviceRequest] | Unset): What each node is to have.
        p2p (bool | None | Unset): GPU peer-to-peer, which takes effect from two GPUs. Default: on where the fabric has
            it.
        mix_gpu_models (bool | Unset): Whether GPUs of no stated model may differ in model. Default: False.
        same_chassis (Affinity | Unset): How strictly a node's GPUs must share a chassis or a CPU socket.
        same_socket (Affinity | Unset): How strictly a node's GPUs must share a chassis or a CPU socket.
        profile (None | str | Unset): Gives `devices` and what goes with them, unless given here.
        node_count (int | Unset): How many nodes, all alike. Default: 1.
        host (None | str | Unset): Default: any free host.
        fabric (None | str | Unset): Default: any fabric.
        allow_power_cycle (bool | Unset): Whether a host that cannot hot-plug may be switched off for each change, the
            release included. Default: False.
        auto_repair (bool | Unset): Whether a spare replaces a broken device with no request. Default: False.
        lease_seconds (int | None | Unset): Release it so long after its devices are claimed, unless it is renewed; 0
            for never. Default: the project's longest lease, or else never.
        starts_at (datetime.datetime | None | Unset): Reserve it from this time, for `lease_seconds`. It is `reserved`
            until then, or is refused if it cannot be kept.
        idle_seconds (int | None | Unset): Release it once nothing has used it for so long. The project's idle limit is
            the default, and the most.
        queue (bool | Unset): Wait, holding nothing, if it fits only later. Not on a dry run. Default: False.
        priority (int | None | Unset): The higher goes first in the queue. Default: 0.
        volumes (list[VolumeRequest] | None | Unset): To mount on every node before it is ready.
        managed_by (None | str | Unset): The program that resizes and releases it, such as a Kubernetes cluster's
            controller. People are shown this text, and the program finds its compositions by it.
        lease (None | str | Unset): `lease_seconds` as people write it: `8h`, `2d12h` or `none`.
        idle (None | str | Unset): `idle_seconds`, in the same way.
    """

    name: str
    devices: list[DeviceRequest] | Unset = UNSET
    p2p: bool | None | Unset = UNSET
    mix_gpu_models: bool | Unset = False
    same_chassis: Affinity | Unset = UNSET
    same_socket: Affinity | Unset = UNSET
    profile: None | str | Unset = UNSET
    node_count: int | Unset = 1
    host: None | str | Unset = UNSET
    fabric: None | str | Unset = UNSET
    allow_power_cycle: bool | Unset = False
    auto_repair: bool | Unset = False
    lease_seconds: int | None | Unset = UNSET
    starts_at: datetime.datetime | None | Unset = UNSET
    idle_seconds: int | None | Unset = UNSET
    queue: bool | Unset = False
    priority: int | None | Unset = UNSET
    volumes: list[VolumeRequest] | None | Unset = UNSET
    managed_by: None | str | Unset = UNSET
    lease: None | str | Unset = UNSET
    idle: None | str | Unset = UNSET

    def to_dict(self) -> dict[str, Any]:
        name = self.name

        devices: list[dict[str, Any]] | Unset = UNSET
        if not isinstance(self.devices, Unset):
            devices = []
            for devices_item_data in self.devices:
                devices_item = devices_item_data.to_dict()
                devices.append(devices_item)

        p2p: bool | None | Unset
        if isinstance(self.p2p, Unset):
            p2p = UNSET
        else:
            p2p = self.p2p

        mix_gpu_models = self.mix_gpu_models

        same_chassis: str | Unset = UNSET
        if not isinstance(self.same_chassis, Unset):
            same_chassis = self.same_chassis

        same_socket: str | Unset = UNSET
        if not isinstance(self.same_socket, Unset):
            same_socket = self.same_socket

        profile: None | str | Unset
        if isinstance(self.profile, Unset):
            profile = UNSET
        else:
            profile = self.profile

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

        lease_seconds: int | None | Unset
        if isinstance(self.lease_seconds, Unset):
            lease_seconds = UNSET
        else:
            lease_seconds = self.lease_seconds

        starts_at: None | str | Unset
        if isinstance(self.starts_at, Unset):
            starts_at = UNSET
        elif isinstance(self.starts_at, datetime.datetime):
            starts_at = self.starts_at.isoformat()
        else:
            starts_at = self.starts_at

        idle_seconds: int | None | Unset
        if isinstance(self.idle_seconds, Unset):
            idle_seconds = UNSET
        else:
            idle_seconds = self.idle_seconds

        queue = self.queue

        priority: int | None | Unset
        if isinstance(self.priority, Unset):
            priority = UNSET
        else:
            priority = self.priority

        volumes: list[dict[str, Any]] | None | Unset
        if isinstance(self.volumes, Unset):
            volumes = UNSET
        elif isinstance(self.volumes, list):
            volumes = []
            for volumes_type_0_item_data in self.volumes:
                volumes_type_0_item = volumes_type_0_item_data.to_dict()
                volumes.append(volumes_type_0_item)

        else:
            volumes = self.volumes

        managed_by: None | str | Unset
        if isinstance(self.managed_by, Unset):
            managed_by = UNSET
        else:
            managed_by = self.managed_by

        lease: None | str | Unset
        if isinstance(self.lease, Unset):
            lease = UNSET
        else:
            lease = self.lease

        idle: None | str | Unset
        if isinstance(self.idle, Unset):
            idle = UNSET
        else:
            idle = self.idle

        field_dict: dict[str, Any] = {}

        field_dict.update(
            {
                "name": name,
            }
        )
        if devices is not UNSET:
            field_dict["devices"] = devices
        if p2p is not UNSET:
            field_dict["p2p"] = p2p
        if mix_gpu_models is not UNSET:
            field_dict["mix_gpu_models"] = mix_gpu_models
        if same_chassis is not UNSET:
            field_dict["same_chassis"] = same_chassis
        if same_socket is not UNSET:
            field_dict["same_socket"] = same_socket
        if profile is not UNSET:
            field_dict["profile"] = profile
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
        if lease_seconds is not UNSET:
            field_dict["lease_seconds"] = lease_seconds
        if starts_at is not UNSET:
            field_dict["starts_at"] = starts_at
        if idle_seconds is not UNSET:
            field_dict["idle_seconds"] = idle_seconds
        if queue is not UNSET:
            field_dict["queue"] = queue
        if priority is not UNSET:
            field_dict["priority"] = priority
        if volumes is not UNSET:
            field_dict["volumes"] = volumes
        if managed_by is not UNSET:
            field_dict["managed_by"] = managed_by
        if lease is not UNSET:
            field_dict["lease"] = lease
        if idle is not UNSET:
            field_dict["idle"] = idle

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.device_request import DeviceRequest  # noqa: PLC0415
        from ..models.volume_request import VolumeRequest  # noqa: PLC0415

        d = dict(src_dict)
        name = d.pop("name")

        _devices = d.pop("devices", UNSET)
        devices: list[DeviceRequest] | Unset = UNSET
        if _devices is not UNSET:
            devices = []
            for devices_item_data in _devices:
                devices_item = DeviceRequest.from_dict(devices_item_data)

                devices.append(devices_item)

        def _parse_p2p(data: object) -> bool | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(bool | None | Unset, data)

        p2p = _parse_p2p(d.pop("p2p", UNSET))

        mix_gpu_models = d.pop("mix_gpu_models", UNSET)

        _same_chassis = d.pop("same_chassis", UNSET)
        same_chassis: Affinity | Unset
        if isinstance(_same_chassis, Unset):
            same_chassis = UNSET
        else:
            same_chassis = check_affinity(_same_chassis)

        _same_socket = d.pop("same_socket", UNSET)
        same_socket: Affinity | Unset
        if isinstance(_same_socket, Unset):
            same_socket = UNSET
        else:
            same_socket = check_affinity(_same_socket)

        def _parse_profile(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        profile = _parse_profile(d.pop("profile", UNSET))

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

        def _parse_lease_seconds(data: object) -> int | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(int | None | Unset, data)

        lease_seconds = _parse_lease_seconds(d.pop("lease_seconds", UNSET))

        def _parse_starts_at(data: object) -> datetime.datetime | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, str):
                    raise TypeError()
                starts_at_type_0 = datetime.datetime.fromisoformat(data)

                return starts_at_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(datetime.datetime | None | Unset, data)

        starts_at = _parse_starts_at(d.pop("starts_at", UNSET))

        def _parse_idle_seconds(data: object) -> int | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(int | None | Unset, data)

        idle_seconds = _parse_idle_seconds(d.pop("idle_seconds", UNSET))

        queue = d.pop("queue", UNSET)

        def _parse_priority(data: object) -> int | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(int | None | Unset, data)

        priority = _parse_priority(d.pop("priority", UNSET))

        def _parse_volumes(data: object) -> list[VolumeRequest] | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, list):
                    raise TypeError()
                volumes_type_0 = []
                _volumes_type_0 = data
                for volumes_type_0_item_data in _volumes_type_0:
                    volumes_type_0_item = VolumeRequest.from_dict(volumes_type_0_item_data)

                    volumes_type_0.append(volumes_type_0_item)

                return volumes_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(list[VolumeRequest] | None | Unset, data)

        volumes = _parse_volumes(d.pop("volumes", UNSET))

        def _parse_managed_by(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        managed_by = _parse_managed_by(d.pop("managed_by", UNSET))

        def _parse_lease(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        lease = _parse_lease(d.pop("lease", UNSET))

        def _parse_idle(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        idle = _parse_idle(d.pop("idle", UNSET))

        rack_composition = cls(
            name=name,
            devices=devices,
            p2p=p2p,
            mix_gpu_models=mix_gpu_models,
            same_chassis=same_chassis,
            same_socket=same_socket,
            profile=profile,
            node_count=node_count,
            host=host,
            fabric=fabric,
            allow_power_cycle=allow_power_cycle,
            auto_repair=auto_repair,
            lease_seconds=lease_seconds,
            starts_at=starts_at,
            idle_seconds=idle_seconds,
            queue=queue,
            priority=priority,
            volumes=volumes,
            managed_by=managed_by,
            lease=lease,
            idle=idle,
        )

        return rack_composition
