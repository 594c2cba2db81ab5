from __future__ import annotations

import datetime
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..types import UNSET, Unset

if TYPE_CHECKING:
    from ..models.event_data import EventData
    from ..models.event_device import EventDevice


T = TypeVar("T", bound="Event")


@_attrs_define
class Event:
    """One change, written in the same transaction as the change itself.

    Attributes:
        id (int):
        time (datetime.datetime):
        actor (str): A person's or a token's name, or `(system)`.
        actor_id (None | str): The id of the token that was used.
        action (str): Such as `composition.ready`. New actions may appear.
        subject (str): The name of what changed.
        subject_id (str):
        project (None | str):
        message (str):
        data (EventData):
        owner (None | str | Unset): The person whose work it is about.
        devices (list[EventDevice] | Unset): Up to 1024 devices that it is about, besides its subject.
    """

    id: int
    time: datetime.datetime
    actor: str
    actor_id: None | str
    action: str
    subject: str
    subject_id: str
    project: None | str
    message: str
    data: EventData
    owner: None | str | Unset = UNSET
    devices: list[EventDevice] | Unset = UNSET
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        id = self.id

        time = self.time.isoformat()

        actor = self.actor

        actor_id: None | str
        actor_id = self.actor_id

        action = self.action

        subject = self.subject

        subject_id = self.subject_id

        project: None | str
        project = self.project

        message = self.message

        data = self.data.to_dict()

        owner: None | str | Unset
        if isinstance(self.owner, Unset):
            owner = UNSET
        else:
            owner = self.owner

        devices: list[dict[str, Any]] | Unset = UNSET
        if not isinstance(self.devices, Unset):
            devices = []
            for devices_item_data in self.devices:
                devices_item = devices_item_data.to_dict()
                devices.append(devices_item)

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "id": id,
                "time": time,
                "actor": actor,
                "actor_id": actor_id,
                "action": action,
                "subject": subject,
                "subject_id": subject_id,
                "project": project,
                "message": message,
                "data": data,
            }
        )
        if owner is not UNSET:
            field_dict["owner"] = owner
        if devices is not UNSET:
            field_dict["devices"] = devices

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.event_data import EventData  # noqa: PLC0415
        from ..models.event_device import EventDevice  # noqa: PLC0415

        d = dict(src_dict)
        id = d.pop("id")

        time = datetime.datetime.fromisoformat(d.pop("time"))

        actor = d.pop("actor")

        def _parse_actor_id(data: object) -> None | str:
            if data is None:
                return data
            return cast(None | str, data)

        actor_id = _parse_actor_id(d.pop("actor_id"))

        action = d.pop("action")

        subject = d.pop("subject")

        subject_id = d.pop("subject_id")

        def _parse_project(data: object) -> None | str:
            if data is None:
                return data
            return cast(None | str, data)

        project = _parse_project(d.pop("project"))

        message = d.pop("message")

        data = EventData.from_dict(d.pop("data"))

        def _parse_owner(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        owner = _parse_owner(d.pop("owner", UNSET))

        _devices = d.pop("devices", UNSET)
        devices: list[EventDevice] | Unset = UNSET
        if _devices is not UNSET:
            devices = []
            for devices_item_data in _devices:
                devices_item = EventDevice.from_dict(devices_item_data)

                devices.append(devices_item)

        event = cls(
            id=id,
            time=time,
            actor=actor,
            actor_id=actor_id,
            action=action,
            subject=subject,
            subject_id=subject_id,
            project=project,
            message=message,
            data=data,
            owner=owner,
            devices=devices,
        )

        event.additional_properties = d
        return event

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
