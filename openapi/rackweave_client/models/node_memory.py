from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

T = TypeVar("T", bound="NodeMemory")


@_attrs_define
class NodeMemory:
    """A node's pooled memory, as far as its host has it online.

    Attributes:
        total_gib (float):
        numa_nodes (list[int]): As `numactl --membind` takes them.
    """

    total_gib: float
    numa_nodes: list[int]
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        total_gib = self.total_gib

        numa_nodes = self.numa_nodes

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "total_gib": total_gib,
                "numa_nodes": numa_nodes,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        d = dict(src_dict)
        total_gib = d.pop("total_gib")

        numa_nodes = cast(list[int], d.pop("numa_nodes"))

        node_memory = cls(
            total_gib=total_gib,
            numa_nodes=numa_nodes,
        )

        node_memory.additional_properties = d
        return node_memory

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
