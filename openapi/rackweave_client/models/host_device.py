from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeVar, cast

from attrs import define as _attrs_define

from ..models.device_kind import DeviceKind, check_device_kind
from ..types import UNSET, Unset

T = TypeVar("T", bound="HostDevice")


@_attrs_define
class HostDevice:
    """A PCI device as the host's agent sees it.

    Attributes:
        identity (str):
        kind (DeviceKind | None): Null for one that the agent does not recognise.
        address (str): Its PCI address at this moment.
        model (None | str | Unset):
        serial (None | str | Unset):
        memory_gib (float | None | Unset):
        capacity_gib (float | None | Unset):
        problems (list[str] | Unset): Why it does not work now, in words that follow its name.
        faulty (bool | Unset): The problems are its own, not the host's. Default: False.
        warnings (list[str] | Unset): Such as a slow link.
        used_by_host (None | str | Unset): For a drive: what on the host uses it now, such as a mount.
        numa_nodes (list[int] | Unset): For memory: where it is online.
    """

    identity: str
    kind: DeviceKind | None
    address: str
    model: None | str | Unset = UNSET
    serial: None | str | Unset = UNSET
    memory_gib: float | None | Unset = UNSET
    capacity_gib: float | None | Unset = UNSET
    problems: list[str] | Unset = UNSET
    faulty: bool | Unset = False
    warnings: list[str] | Unset = UNSET
    used_by_host: None | str | Unset = UNSET
    numa_nodes: list[int] | Unset = UNSET

    def to_dict(self) -> dict[str, Any]:
        identity = self.identity

        kind: None | str
        if isinstance(self.kind, str):
            kind = self.kind
        else:
            kind = self.kind

        address = self.address

        model: None | str | Unset
        if isinstance(self.model, Unset):
            model = UNSET
        else:
            model = self.model

        serial: None | str | Unset
        if isinstance(self.serial, Unset):
            serial = UNSET
        else:
            serial = self.serial

        memory_gib: float | None | Unset
        if isinstance(self.memory_gib, Unset):
            memory_gib = UNSET
        else:
            memory_gib = self.memory_gib

        capacity_gib: float | None | Unset
        if isinstance(self.capacity_gib, Unset):
            capacity_gib = UNSET
        else:
            capacity_gib = self.capacity_gib

        problems: list[str] | Unset = UNSET
        if not isinstance(self.problems, Unset):
            problems = self.problems

        faulty = self.faulty

        warnings: list[str] | Unset = UNSET
        if not isinstance(self.warnings, Unset):
            warnings = self.warnings

        used_by_host: None | str | Unset
        if isinstance(self.used_by_host, Unset):
            used_by_host = UNSET
        else:
            used_by_host = self.used_by_host

        numa_nodes: list[int] | Unset = UNSET
        if not isinstance(self.numa_nodes, Unset):
            numa_nodes = self.numa_nodes

        field_dict: dict[str, Any] = {}

        field_dict.update(
            {
                "identity": identity,
                "kind": kind,
                "address": address,
            }
        )
        if model is not UNSET:
            field_dict["model"] = model
        if serial is not UNSET:
            field_dict["serial"] = serial
        if memory_gib is not UNSET:
            field_dict["memory_gib"] = memory_gib
        if capacity_gib is not UNSET:
            field_dict["capacity_gib"] = capacity_gib
        if problems is not UNSET:
            field_dict["problems"] = problems
        if faulty is not UNSET:
            field_dict["faulty"] = faulty
        if warnings is not UNSET:
            field_dict["warnings"] = warnings
        if used_by_host is not UNSET:
            field_dict["used_by_host"] = used_by_host
        if numa_nodes is not UNSET:
            field_dict["numa_nodes"] = numa_nodes

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        d = dict(src_dict)
        identity = d.pop("identity")

        def _parse_kind(data: object) -> DeviceKind | None:
            if data is None:
                return data
            try:
                if not isinstance(data, str):
                    raise TypeError()
                kind_type_0 = check_device_kind(data)

                return kind_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(DeviceKind | None, data)

        kind = _parse_kind(d.pop("kind"))

        address = d.pop("address")

        def _parse_model(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        model = _parse_model(d.pop("model", UNSET))

        def _parse_serial(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        serial = _parse_serial(d.pop("serial", UNSET))

        def _parse_memory_gib(data: object) -> float | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(float | None | Unset, data)

        memory_gib = _parse_memory_gib(d.pop("memory_gib", UNSET))

        def _parse_capacity_gib(data: object) -> float | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(float | None | Unset, data)

        capacity_gib = _parse_capacity_gib(d.pop("capacity_gib", UNSET))

        problems = cast(list[str], d.pop("problems", UNSET))

        faulty = d.pop("faulty", UNSET)

        warnings = cast(list[str], d.pop("warnings", UNSET))

        def _parse_used_by_host(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        used_by_host = _parse_used_by_host(d.pop("used_by_host", UNSET))

        numa_nodes = cast(list[int], d.pop("numa_nodes", UNSET))

        host_device = cls(
            identity=identity,
            kind=kind,
            address=address,
            model=model,
            serial=serial,
            memory_gib=memory_gib,
            capacity_gib=capacity_gib,
            problems=problems,
            faulty=faulty,
            warnings=warnings,
            used_by_host=used_by_host,
            numa_nodes=numa_nodes,
        )

        return host_device
