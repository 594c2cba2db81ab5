from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..types import UNSET, Unset

if TYPE_CHECKING:
    from ..models.device import Device
    from ..models.node_memory import NodeMemory


T = TypeVar("T", bound="Node")


@_attrs_define
class Node:
    """A host, and the devices that a composition holds for it.

    Attributes:
        host (str):
        host_id (None | str): Null once the composition has ended.
        fabric (str):
        p2p (bool): Whether GPU peer-to-peer is part of this node.
        devices (list[Device]):
        verified (bool): Whether the host itself has seen every device working.
        warnings (list[str]): Such as a slow link, or a drive that was not erased.
        p2p_checked (bool | Unset): Whether the host found that its GPUs can use peer-to-peer. Benchmarks use it only
            then. Default: False.
        memory (NodeMemory | None | Unset): Null unless the host's agent reports pooled memory online.
        address (None | str | Unset): Where people log in over SSH. The composition's `/logins` has the rest.
        no_address_reason (None | str | Unset): Why nobody can log in.
    """

    host: str
    host_id: None | str
    fabric: str
    p2p: bool
    devices: list[Device]
    verified: bool
    warnings: list[str]
    p2p_checked: bool | Unset = False
    memory: NodeMemory | None | Unset = UNSET
    address: None | str | Unset = UNSET
    no_address_reason: None | str | Unset = UNSET
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        from ..models.node_memory import NodeMemory  # noqa: PLC0415

        host = self.host

        host_id: None | str
        host_id = self.host_id

        fabric = self.fabric

        p2p = self.p2p

        devices = []
        for devices_item_data in self.devices:
            devices_item = devices_item_data.to_dict()
            devices.append(devices_item)

        verified = self.verified

        warnings = self.warnings

        p2p_checked = self.p2p_checked

        memory: dict[str, Any] | None | Unset
        if isinstance(self.memory, Unset):
            memory = UNSET
        elif isinstance(self.memory, NodeMemory):
            memory = self.memory.to_dict()
        else:
            memory = self.memory

        address: None | str | Unset
        if isinstance(self.address, Unset):
            address = UNSET
        else:
            address = self.address

        no_address_reason: None | str | Unset
        if isinstance(self.no_address_reason, Unset):
            no_address_reason = UNSET
        else:
            no_address_reason = self.no_address_reason

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "host": host,
                "host_id": host_id,
                "fabric": fabric,
                "p2p": p2p,
                "devices": devices,
                "verified": verified,
                "warnings": warnings,
            }
        )
        if p2p_checked is not UNSET:
            field_dict["p2p_checked"] = p2p_checked
        if memory is not UNSET:
            field_dict["memory"] = memory
        if address is not UNSET:
            field_dict["address"] = address
        if no_address_reason is not UNSET:
            field_dict["no_address_reason"] = no_address_reason

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.device import Device  # noqa: PLC0415
        from ..models.node_memory import NodeMemory  # noqa: PLC0415

        d = dict(src_dict)
        host = d.pop("host")

        def _parse_host_id(data: object) -> None | str:
            if data is None:
                return data
            return cast(None | str, data)

        host_id = _parse_host_id(d.pop("host_id"))

        fabric = d.pop("fabric")

        p2p = d.pop("p2p")

        devices = []
        _devices = d.pop("devices")
        for devices_item_data in _devices:
            devices_item = Device.from_dict(devices_item_data)

            devices.append(devices_item)

        verified = d.pop("verified")

        warnings = cast(list[str], d.pop("warnings"))

        p2p_checked = d.pop("p2p_checked", UNSET)

        def _parse_memory(data: object) -> NodeMemory | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                memory_type_0 = NodeMemory.from_dict(data)

                return memory_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(NodeMemory | None | Unset, data)

        memory = _parse_memory(d.pop("memory", UNSET))

        def _parse_address(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        address = _parse_address(d.pop("address", UNSET))

        def _parse_no_address_reason(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        no_address_reason = _parse_no_address_reason(d.pop("no_address_reason", UNSET))

        node = cls(
            host=host,
            host_id=host_id,
            fabric=fabric,
            p2p=p2p,
            devices=devices,
            verified=verified,
            warnings=warnings,
            p2p_checked=p2p_checked,
            memory=memory,
            address=address,
            no_address_reason=no_address_reason,
        )

        node.additional_properties = d
        return node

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
