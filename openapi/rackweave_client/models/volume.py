from __future__ import annotations

import datetime
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..models.protection import Protection, check_protection
from ..models.volume_format import VolumeFormat, check_volume_format
from ..models.volume_state import VolumeState, check_volume_state
from ..types import UNSET, Unset

if TYPE_CHECKING:
    from ..models.attachment import Attachment
    from ..models.fill import Fill


T = TypeVar("T", bound="Volume")


@_attrs_define
class Volume:
    """Storage that one host serves over the network, striped over its drives.

    Attributes:
        id (str):
        name (str):
        project (str):
        state (VolumeState):
        reason (None | str): What is wrong, or what it is waiting for.
        size_gib (float):
        protection (Protection):
        format_ (VolumeFormat):
        multi_writer (bool):
        sealed (bool):
        fabric (str):
        host (str): The storage host.
        simulated (bool): If true, it holds no data and is never really mounted.
        drives (list[None | str]): Their names. Null stands for a lost drive.
        gib_per_drive (float):
        uuid (str): As in /dev/disk/by-id/nvme-uuid.UUID.
        last_fill (Fill | None):
        attachments (list[Attachment]):
        created_by (str):
        created_at (datetime.datetime):
        ended_at (datetime.datetime | None):
        owner (None | str | Unset): The person whose it is. Null if it is the whole project's.
    """

    id: str
    name: str
    project: str
    state: VolumeState
    reason: None | str
    size_gib: float
    protection: Protection
    format_: VolumeFormat
    multi_writer: bool
    sealed: bool
    fabric: str
    host: str
    simulated: bool
    drives: list[None | str]
    gib_per_drive: float
    uuid: str
    last_fill: Fill | None
    attachments: list[Attachment]
    created_by: str
    created_at: datetime.datetime
    ended_at: datetime.datetime | None
    owner: None | str | Unset = UNSET
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        from ..models.fill import Fill  # noqa: PLC0415

        id = self.id

        name = self.name

        project = self.project

        state: str = self.state

        reason: None | str
        reason = self.reason

        size_gib = self.size_gib

        protection: str = self.protection

        format_: str = self.format_

        multi_writer = self.multi_writer

        sealed = self.sealed

        fabric = self.fabric

        host = self.host

        simulated = self.simulated

        drives = []
        for drives_item_data in self.drives:
            drives_item: None | str
            drives_item = drives_item_data
            drives.append(drives_item)

        gib_per_drive = self.gib_per_drive

        uuid = self.uuid

        last_fill: dict[str, Any] | None
        if isinstance(self.last_fill, Fill):
            last_fill = self.last_fill.to_dict()
        else:
            last_fill = self.last_fill

        attachments = []
        for attachments_item_data in self.attachments:
            attachments_item = attachments_item_data.to_dict()
            attachments.append(attachments_item)

        created_by = self.created_by

        created_at = self.created_at.isoformat()

        ended_at: None | str
        if isinstance(self.ended_at, datetime.datetime):
            ended_at = self.ended_at.isoformat()
        else:
            ended_at = self.ended_at

        owner: None | str | Unset
        if isinstance(self.owner, Unset):
            owner = UNSET
        else:
            owner = self.owner

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "id": id,
                "name": name,
                "project": project,
                "state": state,
                "reason": reason,
                "size_gib": size_gib,
                "protection": protection,
                "format": format_,
                "multi_writer": multi_writer,
                "sealed": sealed,
                "fabric": fabric,
                "host": host,
                "simulated": simulated,
                "drives": drives,
                "gib_per_drive": gib_per_drive,
                "uuid": uuid,
                "last_fill": last_fill,
                "attachments": attachments,
                "created_by": created_by,
                "created_at": created_at,
                "ended_at": ended_at,
            }
        )
        if owner is not UNSET:
            field_dict["owner"] = owner

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.attachment import Attachment  # noqa: PLC0415
        from ..models.fill import Fill  # noqa: PLC0415

        d = dict(src_dict)
        id = d.pop("id")

        name = d.pop("name")

        project = d.pop("project")

        state = check_volume_state(d.pop("state"))

        def _parse_reason(data: object) -> None | str:
            if data is None:
                return data
            return cast(None | str, data)

        reason = _parse_reason(d.pop("reason"))

        size_gib = d.pop("size_gib")

        protection = check_protection(d.pop("protection"))

        format_ = check_volume_format(d.pop("format"))

        multi_writer = d.pop("multi_writer")

        sealed = d.pop("sealed")

        fabric = d.pop("fabric")

        host = d.pop("host")

        simulated = d.pop("simulated")

        drives = []
        _drives = d.pop("drives")
        for drives_item_data in _drives:

            def _parse_drives_item(data: object) -> None | str:
                if data is None:
                    return data
                return cast(None | str, data)

            drives_item = _parse_drives_item(drives_item_data)

            drives.append(drives_item)

        gib_per_drive = d.pop("gib_per_drive")

        uuid = d.pop("uuid")

        def _parse_last_fill(data: object) -> Fill | None:
            if data is None:
                return data
            try:
                if not isinstance(data, dict):
                    raise TypeError()
                last_fill_type_0 = Fill.from_dict(data)

                return last_fill_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(Fill | None, data)

        last_fill = _parse_last_fill(d.pop("last_fill"))

        attachments = []
        _attachments = d.pop("attachments")
        for attachments_item_data in _attachments:
            attachments_item = Attachment.from_dict(attachments_item_data)

            attachments.append(attachments_item)

        created_by = d.pop("created_by")

        created_at = datetime.datetime.fromisoformat(d.pop("created_at"))

        def _parse_ended_at(data: object) -> datetime.datetime | None:
            if data is None:
                return data
            try:
                if not isinstance(data, str):
                    raise TypeError()
                ended_at_type_0 = datetime.datetime.fromisoformat(data)

                return ended_at_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(datetime.datetime | None, data)

        ended_at = _parse_ended_at(d.pop("ended_at"))

        def _parse_owner(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        owner = _parse_owner(d.pop("owner", UNSET))

        volume = cls(
            id=id,
            name=name,
            project=project,
            state=state,
            reason=reason,
            size_gib=size_gib,
            protection=protection,
            format_=format_,
            multi_writer=multi_writer,
            sealed=sealed,
            fabric=fabric,
            host=host,
            simulated=simulated,
            drives=drives,
            gib_per_drive=gib_per_drive,
            uuid=uuid,
            last_fill=last_fill,
            attachments=attachments,
            created_by=created_by,
            created_at=created_at,
            ended_at=ended_at,
            owner=owner,
        )

        volume.additional_properties = d
        return volume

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
