from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

T = TypeVar("T", bound="NetworkSpan")


@_attrs_define
class NetworkSpan:
    """What is known of the network between the hosts.

    Attributes:
        networks (list[str]):
        edge_switches (list[str]):
        blocking_factor (float | None): The worst that their traffic meets: 1 under one edge switch. Null is unknown.
    """

    networks: list[str]
    edge_switches: list[str]
    blocking_factor: float | None
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        networks = self.networks

        edge_switches = self.edge_switches

        blocking_factor: float | None
        blocking_factor = self.blocking_factor

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "networks": networks,
                "edge_switches": edge_switches,
                "blocking_factor": blocking_factor,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        d = dict(src_dict)
        networks = cast(list[str], d.pop("networks"))

        edge_switches = cast(list[str], d.pop("edge_switches"))

        def _parse_blocking_factor(data: object) -> float | None:
            if data is None:
                return data
            return cast(float | None, data)

        blocking_factor = _parse_blocking_factor(d.pop("blocking_factor"))

        network_span = cls(
            networks=networks,
            edge_switches=edge_switches,
            blocking_factor=blocking_factor,
        )

        network_span.additional_properties = d
        return network_span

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
