from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeVar, cast

from attrs import define as _attrs_define

from ..models.network_kind import NetworkKind, check_network_kind
from ..types import UNSET, Unset

T = TypeVar("T", bound="HostLinks")


@_attrs_define
class HostLinks:
    """How a host is connected, for placing and estimating. Null is unknown. Rates are one way.

    Attributes:
        network (None | str | Unset): A name for its cluster's network.
        network_gbits_per_s (float | None | Unset): Its link to other hosts.
        network_kind (NetworkKind | None | Unset): `rdma` for InfiniBand, Omni-Path and RoCE.
        edge_switch (None | str | Unset): The network switch that it is on.
        blocking_factor (float | None | Unset): 8 if the edge switch's uplinks are oversubscribed 8:1.
        host_link_gbytes_per_s (float | None | Unset): Between one CPU socket and all the GPUs under it.
        local_disk_gbytes_per_s (float | None | Unset): How fast its own disk reads.
    """

    network: None | str | Unset = UNSET
    network_gbits_per_s: float | None | Unset = UNSET
    network_kind: NetworkKind | None | Unset = UNSET
    edge_switch: None | str | Unset = UNSET
    blocking_factor: float | None | Unset = UNSET
    host_link_gbytes_per_s: float | None | Unset = UNSET
    local_disk_gbytes_per_s: float | None | Unset = UNSET

    def to_dict(self) -> dict[str, Any]:
        network: None | str | Unset
        if isinstance(self.network, Unset):
            network = UNSET
        else:
            network = self.network

        network_gbits_per_s: float | None | Unset
        if isinstance(self.network_gbits_per_s, Unset):
            network_gbits_per_s = UNSET
        else:
            network_gbits_per_s = self.network_gbits_per_s

        network_kind: None | str | Unset
        if isinstance(self.network_kind, Unset):
            network_kind = UNSET
        elif isinstance(self.network_kind, str):
            network_kind = self.network_kind
        else:
            network_kind = self.network_kind

        edge_switch: None | str | Unset
        if isinstance(self.edge_switch, Unset):
            edge_switch = UNSET
        else:
            edge_switch = self.edge_switch

        blocking_factor: float | None | Unset
        if isinstance(self.blocking_factor, Unset):
            blocking_factor = UNSET
        else:
            blocking_factor = self.blocking_factor

        host_link_gbytes_per_s: float | None | Unset
        if isinstance(self.host_link_gbytes_per_s, Unset):
            host_link_gbytes_per_s = UNSET
        else:
            host_link_gbytes_per_s = self.host_link_gbytes_per_s

        local_disk_gbytes_per_s: float | None | Unset
        if isinstance(self.local_disk_gbytes_per_s, Unset):
            local_disk_gbytes_per_s = UNSET
        else:
            local_disk_gbytes_per_s = self.local_disk_gbytes_per_s

        field_dict: dict[str, Any] = {}

        field_dict.update({})
        if network is not UNSET:
            field_dict["network"] = network
        if network_gbits_per_s is not UNSET:
            field_dict["network_gbits_per_s"] = network_gbits_per_s
        if network_kind is not UNSET:
            field_dict["network_kind"] = network_kind
        if edge_switch is not UNSET:
            field_dict["edge_switch"] = edge_switch
        if blocking_factor is not UNSET:
            field_dict["blocking_factor"] = blocking_factor
        if host_link_gbytes_per_s is not UNSET:
            field_dict["host_link_gbytes_per_s"] = host_link_gbytes_per_s
        if local_disk_gbytes_per_s is not UNSET:
            field_dict["local_disk_gbytes_per_s"] = local_disk_gbytes_per_s

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        d = dict(src_dict)

        def _parse_network(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        network = _parse_network(d.pop("network", UNSET))

        def _parse_network_gbits_per_s(data: object) -> float | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(float | None | Unset, data)

        network_gbits_per_s = _parse_network_gbits_per_s(d.pop("network_gbits_per_s", UNSET))

        def _parse_network_kind(data: object) -> NetworkKind | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, str):
                    raise TypeError()
                network_kind_type_0 = check_network_kind(data)

                return network_kind_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(NetworkKind | None | Unset, data)

        network_kind = _parse_network_kind(d.pop("network_kind", UNSET))

        def _parse_edge_switch(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        edge_switch = _parse_edge_switch(d.pop("edge_switch", UNSET))

        def _parse_blocking_factor(data: object) -> float | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(float | None | Unset, data)

        blocking_factor = _parse_blocking_factor(d.pop("blocking_factor", UNSET))

        def _parse_host_link_gbytes_per_s(data: object) -> float | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(float | None | Unset, data)

        host_link_gbytes_per_s = _parse_host_link_gbytes_per_s(
            d.pop("host_link_gbytes_per_s", UNSET)
        )

        def _parse_local_disk_gbytes_per_s(data: object) -> float | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(float | None | Unset, data)

        local_disk_gbytes_per_s = _parse_local_disk_gbytes_per_s(
            d.pop("local_disk_gbytes_per_s", UNSET)
        )

        host_links = cls(
            network=network,
            network_gbits_per_s=network_gbits_per_s,
            network_kind=network_kind,
            edge_switch=edge_switch,
            blocking_factor=blocking_factor,
            host_link_gbytes_per_s=host_link_gbytes_per_s,
            local_disk_gbytes_per_s=local_disk_gbytes_per_s,
        )

        return host_links
