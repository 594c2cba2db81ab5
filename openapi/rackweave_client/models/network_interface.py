from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

T = TypeVar("T", bound="NetworkInterface")


@_attrs_define
class NetworkInterface:
    """The interface that a host chose for talking to the other nodes.

    Attributes:
        host (str):
        name (str):
        kind (str): `infiniband`, `ethernet`, `loopback` or `other`.
        gbits_per_s (float | None):
        address (str):
    """

    host: str
    name: str
    kind: str
    gbits_per_s: float | None
    address: str
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        host = self.host

        name = self.name

        kind = self.kind

        gbits_per_s: float | None
        gbits_per_s = self.gbits_per_s

        address = self.address

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "host": host,
                "name": name,
                "kind": kind,
                "gbits_per_s": gbits_per_s,
                "address": address,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        d = dict(src_dict)
        host = d.pop("host")

        name = d.pop("name")

        kind = d.pop("kind")

        def _parse_gbits_per_s(data: object) -> float | None:
            if data is None:
                return data
            return cast(float | None, data)

        gbits_per_s = _parse_gbits_per_s(d.pop("gbits_per_s"))

        address = d.pop("address")

        network_interface = cls(
            host=host,
            name=name,
            kind=kind,
            gbits_per_s=gbits_per_s,
            address=address,
        )

        network_interface.additional_properties = d
        return network_interface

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
