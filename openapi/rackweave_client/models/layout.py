from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..models.network_kind import NetworkKind, check_network_kind

T = TypeVar("T", bound="Layout")


@_attrs_define
class Layout:
    """The hardware that an estimate is for: as given, as stored, or as assumed.

    Attributes:
        nodes (int):
        gpus_per_node (int):
        gpu_link_gbytes_per_s (float):
        nvlink (bool):
        p2p (bool):
        gpus_per_chassis (int | None): Null where the GPUs are in their host.
        uplink_gbytes_per_s (float | None):
        gpus_per_socket (int):
        host_link_gbytes_per_s (float):
        network_gbits_per_s (float):
        network_kind (NetworkKind):
        nodes_per_edge_switch (int):
        blocking_factor (float):
        storage_gbytes_per_s (float | None): Null: no limit.
        shared_storage_gbytes_per_s (float | None): Null: no limit.
        decode_rate (float | None): Null: no limit.
    """

    nodes: int
    gpus_per_node: int
    gpu_link_gbytes_per_s: float
    nvlink: bool
    p2p: bool
    gpus_per_chassis: int | None
    uplink_gbytes_per_s: float | None
    gpus_per_socket: int
    host_link_gbytes_per_s: float
    network_gbits_per_s: float
    network_kind: NetworkKind
    nodes_per_edge_switch: int
    blocking_factor: float
    storage_gbytes_per_s: float | None
    shared_storage_gbytes_per_s: float | None
    decode_rate: float | None
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        nodes = self.nodes

        gpus_per_node = self.gpus_per_node

        gpu_link_gbytes_per_s = self.gpu_link_gbytes_per_s

        nvlink = self.nvlink

        p2p = self.p2p

        gpus_per_chassis: int | None
        gpus_per_chassis = self.gpus_per_chassis

        uplink_gbytes_per_s: float | None
        uplink_gbytes_per_s = self.uplink_gbytes_per_s

        gpus_per_socket = self.gpus_per_socket

        host_link_gbytes_per_s = self.host_link_gbytes_per_s

        network_gbits_per_s = self.network_gbits_per_s

        network_kind: str = self.network_kind

        nodes_per_edge_switch = self.nodes_per_edge_switch

        blocking_factor = self.blocking_factor

        storage_gbytes_per_s: float | None
        storage_gbytes_per_s = self.storage_gbytes_per_s

        shared_storage_gbytes_per_s: float | None
        shared_storage_gbytes_per_s = self.shared_storage_gbytes_per_s

        decode_rate: float | None
        decode_rate = self.decode_rate

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "nodes": nodes,
                "gpus_per_node": gpus_per_node,
                "gpu_link_gbytes_per_s": gpu_link_gbytes_per_s,
                "nvlink": nvlink,
                "p2p": p2p,
                "gpus_per_chassis": gpus_per_chassis,
                "uplink_gbytes_per_s": uplink_gbytes_per_s,
                "gpus_per_socket": gpus_per_socket,
                "host_link_gbytes_per_s": host_link_gbytes_per_s,
                "network_gbits_per_s": network_gbits_per_s,
                "network_kind": network_kind,
                "nodes_per_edge_switch": nodes_per_edge_switch,
                "blocking_factor": blocking_factor,
                "storage_gbytes_per_s": storage_gbytes_per_s,
                "shared_storage_gbytes_per_s": shared_storage_gbytes_per_s,
                "decode_rate": decode_rate,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        d = dict(src_dict)
        nodes = d.pop("nodes")

        gpus_per_node = d.pop("gpus_per_node")

        gpu_link_gbytes_per_s = d.pop("gpu_link_gbytes_per_s")

        nvlink = d.pop("nvlink")

        p2p = d.pop("p2p")

        def _parse_gpus_per_chassis(data: object) -> int | None:
            if data is None:
                return data
            return cast(int | None, data)

        gpus_per_chassis = _parse_gpus_per_chassis(d.pop("gpus_per_chassis"))

        def _parse_uplink_gbytes_per_s(data: object) -> float | None:
            if data is None:
                return data
            return cast(float | None, data)

        uplink_gbytes_per_s = _parse_uplink_gbytes_per_s(d.pop("uplink_gbytes_per_s"))

        gpus_per_socket = d.pop("gpus_per_socket")

        host_link_gbytes_per_s = d.pop("host_link_gbytes_per_s")

        network_gbits_per_s = d.pop("network_gbits_per_s")

        network_kind = check_network_kind(d.pop("network_kind"))

        nodes_per_edge_switch = d.pop("nodes_per_edge_switch")

        blocking_factor = d.pop("blocking_factor")

        def _parse_storage_gbytes_per_s(data: object) -> float | None:
            if data is None:
                return data
            return cast(float | None, data)

        storage_gbytes_per_s = _parse_storage_gbytes_per_s(d.pop("storage_gbytes_per_s"))

        def _parse_shared_storage_gbytes_per_s(data: object) -> float | None:
            if data is None:
                return data
            return cast(float | None, data)

        shared_storage_gbytes_per_s = _parse_shared_storage_gbytes_per_s(
            d.pop("shared_storage_gbytes_per_s")
        )

        def _parse_decode_rate(data: object) -> float | None:
            if data is None:
                return data
            return cast(float | None, data)

        decode_rate = _parse_decode_rate(d.pop("decode_rate"))

        layout = cls(
            nodes=nodes,
            gpus_per_node=gpus_per_node,
            gpu_link_gbytes_per_s=gpu_link_gbytes_per_s,
            nvlink=nvlink,
            p2p=p2p,
            gpus_per_chassis=gpus_per_chassis,
            uplink_gbytes_per_s=uplink_gbytes_per_s,
            gpus_per_socket=gpus_per_socket,
            host_link_gbytes_per_s=host_link_gbytes_per_s,
            network_gbits_per_s=network_gbits_per_s,
            network_kind=network_kind,
            nodes_per_edge_switch=nodes_per_edge_switch,
            blocking_factor=blocking_factor,
            storage_gbytes_per_s=storage_gbytes_per_s,
            shared_storage_gbytes_per_s=shared_storage_gbytes_per_s,
            decode_rate=decode_rate,
        )

        layout.additional_properties = d
        return layout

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
