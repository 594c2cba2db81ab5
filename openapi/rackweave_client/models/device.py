from __future__ import annotations

import datetime
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..models.contents import Contents, check_contents
from ..models.device_kind import DeviceKind, check_device_kind
from ..models.device_state import DeviceState, check_device_state
from ..models.health import Health, check_health
from ..types import UNSET, Unset

if TYPE_CHECKING:
    from ..models.device_labels import DeviceLabels
    from ..models.last_check import LastCheck
    from ..models.link import Link
    from ..models.pending_check import PendingCheck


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
        contents (Contents | None | Unset): For a drive: `blank`, `used` by a composition, or `unknown`. Rackweave
            erases only a used one unasked, and gives out only a blank one. Null for other devices.
        hold_reason (None | str | Unset): Why its contents are unknown.
        kept_for (None | str | Unset): The project that it is `kept` for. Null if that is not yours.
        kept_owner (None | str | Unset): The person whose data is kept on it.
        kept_until (datetime.datetime | None | Unset): When it stops being `kept`.
        trial_id (None | str | Unset): The trial that it is set aside for.
        last_check (LastCheck | None | Unset):
        pending_check (None | PendingCheck | Unset):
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
    contents: Contents | None | Unset = UNSET
    hold_reason: None | str | Unset = UNSET
    kept_for: None | str | Unset = UNSET
    kept_owner: None | str | Unset = UNSET
    kept_until: datetime.datetime | None | Unset = UNSET
    trial_id: None | str | Unset = UNSET
    last_check: LastCheck | None | Unset = UNSET
    pending_check: None | PendingCheck | Unset = UNSET
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        from ..models.last_check import LastCheck  # noqa: PLC0415
        from ..models.pending_check import PendingCheck  # noqa: PLC0415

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

        contents: None | str | Unset
        if isinstance(self.contents, Unset):
            contents = UNSET
        elif isinstance(self.contents, str):
            contents = self.contents
        else:
            contents = self.contents

        hold_reason: None | str | Unset
        if isinstance(self.hold_reason, Unset):
            hold_reason = UNSET
        else:
            hold_reason = self.hold_reason

        kept_for: None | str | Unset
        if isinstance(self.kept_for, Unset):
            kept_for = UNSET
        else:
            kept_for = self.kept_for

        kept_owner: None | str | Unset
        if isinstance(self.kept_owner, Unset):
            kept_owner = UNSET
        else:
            kept_owner = self.kept_owner

        kept_until: None | str | Unset
        if isinstance(self.kept_until, Unset):
            kept_until = UNSET
        elif isinstance(self.kept_until, datetime.datetime):
            kept_until = self.kept_until.isoformat()
        else:
            kept_until = self.kept_until

        trial_id: None | str | Unset
        if isinstance(self.trial_id, Unset):
            trial_id = UNSET
        else:
            trial_id = self.trial_id

        last_check: dict[str, Any] | None | Unset
        if isinstance(self.last_check, Unset):
            last_check = UNSET
        elif isinstance(self.last_check, LastCheck):
            last_check = self.last_check.to_dict()
        else:
            last_check = self.last_check

        pending_check: dict[str, Any] | None | Unset
        if isinstance(self.pending_check, Unset):
            pending_check = UNSET
        elif isinstance(self.pending_check, PendingCheck):
            pending_check = self.pending_check.to_dict()
        else:
            pending_check = self.pending_check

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
        if contents is not UNSET:
            field_dict["contents"] = contents
        if hold_reason is not UNSET:
            field_dict["hold_reason"] = hold_reason
        if kept_for is not UNSET:
            field_dict["kept_for"] = kept_for
        if kept_owner is not UNSET:
            field_dict["kept_owner"] = kept_owner
        if kept_until is not UNSET:
            field_dict["kept_until"] = kept_until
        if trial_id is not UNSET:
            field_dict["trial_id"] = trial_id
        if last_check is not UNSET:
            field_dict["last_check"] = last_check
        if pending_check is not UNSET:
            field_dict["pending_check"] = pending_check

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.device_labels import DeviceLabels  # noqa: PLC0415
        from ..models.last_check import LastCheck  # noqa: PLC0415
        from ..models.link import Link  # noqa: PLC0415
        from ..models.pending_check import PendingCheck  # noqa: PLC0415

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

        def _parse_contents(data: object) -> Contents | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, str):
                    raise TypeError()
                contents_type_0 = check_contents(data)

                return contents_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(Contents | None | Unset, data)

        contents = _parse_contents(d.pop("contents", UNSET))

        def _parse_hold_reason(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        hold_reason = _parse_hold_reason(d.pop("hold_reason", UNSET))

        def _parse_kept_for(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        kept_for = _parse_kept_for(d.pop("kept_for", UNSET))

        def _parse_kept_owner(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        kept_owner = _parse_kept_owner(d.pop("kept_owner", UNSET))

        def _parse_kept_until(data: object) -> datetime.datetime | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, str):
                    raise TypeError()
                kept_until_type_0 = datetime.datetime.fromisoformat(data)

                return kept_until_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(datetime.datetime | None | Unset, data)

        kept_until = _parse_kept_until(d.pop("kept_until", UNSET))

        def _parse_trial_id(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        trial_id = _parse_trial_id(d.pop("trial_id", UNSET))

        def _parse_last_check(data: object) -> LastCheck | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                last_check_type_0 = LastCheck.from_dict(data)

                return last_check_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(LastCheck | None | Unset, data)

        last_check = _parse_last_check(d.pop("last_check", UNSET))

        def _parse_pending_check(data: object) -> None | PendingCheck | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                pending_check_type_0 = PendingCheck.from_dict(data)

                return pending_check_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(None | PendingCheck | Unset, data)

        pending_check = _parse_pending_check(d.pop("pending_check", UNSET))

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
            contents=contents,
            hold_reason=hold_reason,
            kept_for=kept_for,
            kept_owner=kept_owner,
            kept_until=kept_until,
            trial_id=trial_id,
            last_check=last_check,
            pending_check=pending_check,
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
