from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeVar, cast

from attrs import define as _attrs_define

from ..models.protection import Protection, check_protection
from ..models.volume_format import VolumeFormat, check_volume_format
from ..types import UNSET, Unset

T = TypeVar("T", bound="VolumeSpec")


@_attrs_define
class VolumeSpec:
    """A volume to create.

    Attributes:
        name (str): Unique among the project's volumes.
        size_gib (float): Usable size, after protection.
        fabric (None | str | Unset): Default: the first that has room.
        protection (Protection | Unset):
        drives (int | None | Unset): How many to stripe over. Default: all of the array's that have room, and as few
            more from the pool as will do.
        host (None | str | Unset): For admins: the storage host.
        format_ (VolumeFormat | Unset):
        multi_writer (bool | Unset): Lets many hosts write at once. Only a cluster file system survives that. Default:
            False.
        overwrite (bool | Unset): For admins: new drives may hold unknown data, which is lost. Default: False.
        project (None | str | Unset): Default: the token's project, or `default` for an admin.
    """

    name: str
    size_gib: float
    fabric: None | str | Unset = UNSET
    protection: Protection | Unset = UNSET
    drives: int | None | Unset = UNSET
    host: None | str | Unset = UNSET
    format_: VolumeFormat | Unset = UNSET
    multi_writer: bool | Unset = False
    overwrite: bool | Unset = False
    project: None | str | Unset = UNSET

    def to_dict(self) -> dict[str, Any]:
        name = self.name

        size_gib = self.size_gib

        fabric: None | str | Unset
        if isinstance(self.fabric, Unset):
            fabric = UNSET
        else:
            fabric = self.fabric

        protection: str | Unset = UNSET
        if not isinstance(self.protection, Unset):
            protection = self.protection

        drives: int | None | Unset
        if isinstance(self.drives, Unset):
            drives = UNSET
        else:
            drives = self.drives

        host: None | str | Unset
        if isinstance(self.host, Unset):
            host = UNSET
        else:
            host = self.host

        format_: str | Unset = UNSET
        if not isinstance(self.format_, Unset):
            format_ = self.format_

        multi_writer = self.multi_writer

        overwrite = self.overwrite

        project: None | str | Unset
        if isinstance(self.project, Unset):
            project = UNSET
        else:
            project = self.project

        field_dict: dict[str, Any] = {}

        field_dict.update(
            {
                "name": name,
                "size_gib": size_gib,
            }
        )
        if fabric is not UNSET:
            field_dict["fabric"] = fabric
        if protection is not UNSET:
            field_dict["protection"] = protection
        if drives is not UNSET:
            field_dict["drives"] = drives
        if host is not UNSET:
            field_dict["host"] = host
        if format_ is not UNSET:
            field_dict["format"] = format_
        if multi_writer is not UNSET:
            field_dict["multi_writer"] = multi_writer
        if overwrite is not UNSET:
            field_dict["overwrite"] = overwrite
        if project is not UNSET:
            field_dict["project"] = project

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        d = dict(src_dict)
        name = d.pop("name")

        size_gib = d.pop("size_gib")

        def _parse_fabric(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        fabric = _parse_fabric(d.pop("fabric", UNSET))

        _protection = d.pop("protection", UNSET)
        protection: Protection | Unset
        if isinstance(_protection, Unset):
            protection = UNSET
        else:
            protection = check_protection(_protection)

        def _parse_drives(data: object) -> int | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(int | None | Unset, data)

        drives = _parse_drives(d.pop("drives", UNSET))

        def _parse_host(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        host = _parse_host(d.pop("host", UNSET))

        _format_ = d.pop("format", UNSET)
        format_: VolumeFormat | Unset
        if isinstance(_format_, Unset):
            format_ = UNSET
        else:
            format_ = check_volume_format(_format_)

        multi_writer = d.pop("multi_writer", UNSET)

        overwrite = d.pop("overwrite", UNSET)

        def _parse_project(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        project = _parse_project(d.pop("project", UNSET))

        volume_spec = cls(
            name=name,
            size_gib=size_gib,
            fabric=fabric,
            protection=protection,
            drives=drives,
            host=host,
            format_=format_,
            multi_writer=multi_writer,
            overwrite=overwrite,
            project=project,
        )

        return volume_spec
