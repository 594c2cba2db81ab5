from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..models.device_kind import DeviceKind, check_device_kind
from ..models.device_state import DeviceState, check_device_state
from ..models.health import Health, check_health
from ..types import UNSET, Unset

if TYPE_CHECKING:
    from ..models.device_labels import DeviceLabels
    from ..models.link import Link


T = TypeVar("T", bound="Device")


@_attrs_define
class Device:
    """A pooled PCIe device.

    Attributes:
        id (str):
        name (str):
        kind (DeviceKind):
        model (str):
        serial (None | str):
        memory_gib (float | None):
        capacity_gib (float | None):
        link (Link): A device's PCIe link, as the fabric reports it.
        fabric (str):
        fabric_id (str):
        switch (None | str): The switch or chassis that holds it.
        built_in (bool): It is part of its `host`, and never moves.
        state (DeviceState):
        health (Health):
        in_service (bool):
        note (None | str): Why it is out of service.
        host (None | str): The host that it was last seen attached to.
        composition (None | str): Null also when it is another project's.
        composition_id (None | str):
        labels (DeviceLabels):
        socket (int | None | Unset): The CPU socket that it hangs from.
    """

    id: str
    name: str
    kind: DeviceKind
    model: str
    serial: None | str
    memory_gib: float | None
    capacity_gib: float | None
    link: Link
    fabric: str
    fabric_id: str
    switch: None | str
    built_in: bool
    state: DeviceState
    health: Health
    in_service: bool
    note: None | str
    host: None | str
    composition: None | str
    composition_id: None | str
    labels: DeviceLabels
    socket: int | None | Unset = UNSET
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        id = self.id

        name = self.name

        kind: str = self.kind

        model = self.model

        serial: None | str
        serial = self.serial

        memory_gib: float | None
        memory_gib = self.memory_gib

        capacity_gib: float | None
        capacity_gib = self.capacity_gib

        link = self.link.to_dict()

        fabric = self.fabric

        fabric_id = self.fabric_id

        switch: None | str
        switch = self.switch

        built_in = self.built_in

        state: str = self.state

        health: str = self.health

        in_service = self.in_service

        note: None | str
        note = self.note

        host: None | str
        host = self.host

        composition: None | str
        composition = self.composition

        composition_id: None | str
        composition_id = self.composition_id

        labels = self.labels.to_dict()

        socket: int | None | Unset
        if isinstance(self.socket, Unset):
            socket = UNSET
        else:
            socket = self.socket

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "id": id,
                "name": name,
                "kind": kind,
                "model": model,
                "serial": serial,
                "memory_gib": memory_gib,
                "capacity_gib": capacity_gib,
                "link": link,
                "fabric": fabric,
                "fabric_id": fabric_id,
                "switch": switch,
                "built_in": built_in,
                "state": state,
                "health": health,
                "in_service": in_service,
                "note": note,
                "host": host,
                "composition": composition,
                "composition_id": composition_id,
                "labels": labels,
            }
        )
        if socket is not UNSET:
            field_dict["socket"] = socket

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.device_labels import DeviceLabels  # noqa: PLC0415
        from ..models.link import Link  # noqa: PLC0415

        d = dict(src_dict)
        id = d.pop("id")

        name = d.pop("name")

        kind = check_device_kind(d.pop("kind"))

        model = d.pop("model")

        def _parse_serial(data: object) -> None | str:
            if data is None:
                return data
            return cast(None | str, data)

        serial = _parse_serial(d.pop("serial"))

        def _parse_memory_gib(data: object) -> float | None:
            if data is None:
                return data
            return cast(float | None, data)

        memory_gib = _parse_memory_gib(d.pop("memory_gib"))

        def _parse_capacity_gib(data: object) -> float | None:
            if data is None:
                return data
            return cast(float | None, data)

        capacity_gib = _parse_capacity_gib(d.pop("capacity_gib"))

        link = Link.from_dict(d.pop("link"))

        fabric = d.pop("fabric")

        fabric_id = d.pop("fabric_id")

        def _parse_switch(data: object) -> None | str:
            if data is None:
                return data
            return cast(None | str, data)

        switch = _parse_switch(d.pop("switch"))

        built_in = d.pop("built_in")

        state = check_device_state(d.pop("state"))

        health = check_health(d.pop("health"))

        in_service = d.pop("in_service")

        def _parse_note(data: object) -> None | str:
            if data is None:
                return data
            return cast(None | str, data)

        note = _parse_note(d.pop("note"))

        def _parse_host(data: object) -> None | str:
            if data is None:
                return data
            return cast(None | str, data)

        host = _parse_host(d.pop("host"))

        def _parse_composition(data: object) -> None | str:
            if data is None:
                return data
            return cast(None | str, data)

        composition = _parse_composition(d.pop("composition"))

        def _parse_composition_id(data: object) -> None | str:
            if data is None:
                return data
            return cast(None | str, data)

        composition_id = _parse_composition_id(d.pop("composition_id"))

        labels = DeviceLabels.from_dict(d.pop("labels"))

        def _parse_socket(data: object) -> int | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(int | None | Unset, data)

        socket = _parse_socket(d.pop("socket", UNSET))

        device = cls(
            id=id,
            name=name,
            kind=kind,
            model=model,
            serial=serial,
            memory_gib=memory_gib,
            capacity_gib=capacity_gib,
            link=link,
            fabric=fabric,
            fabric_id=fabric_id,
            switch=switch,
            built_in=built_in,
            state=state,
            health=health,
            in_service=in_service,
            note=note,
            host=host,
            composition=composition,
            composition_id=composition_id,
            labels=labels,
            socket=socket,
        )

        device.additional_properties = d
        return device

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
