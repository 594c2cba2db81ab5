from __future__ import annotations

import datetime
from collections.abc import Mapping
from typing import Any, TypeVar, cast

from attrs import define as _attrs_define

from ..types import UNSET, Unset

T = TypeVar("T", bound="EnrolmentSpec")


@_attrs_define
class EnrolmentSpec:
    """The hosts that may join with a new enrolment token, each of them once.

    Attributes:
        hosts (list[str] | Unset):
        fabric (None | str | Unset): The fabric that `hosts` are in. With no `hosts`, the token is for each of its hosts
            that has no agent's token, or for all of them with `replace`.
        replace (bool | Unset): Let a host join although it has an agent's token, which is then revoked. Default: False.
        expires_at (datetime.datetime | None | Unset): Default: in an hour. At most 7 days from now.
    """

    hosts: list[str] | Unset = UNSET
    fabric: None | str | Unset = UNSET
    replace: bool | Unset = False
    expires_at: datetime.datetime | None | Unset = UNSET

    def to_dict(self) -> dict[str, Any]:
        hosts: list[str] | Unset = UNSET
        if not isinstance(self.hosts, Unset):
            hosts = self.hosts

        fabric: None | str | Unset
        if isinstance(self.fabric, Unset):
            fabric = UNSET
        else:
            fabric = self.fabric

        replace = self.replace

        expires_at: None | str | Unset
        if isinstance(self.expires_at, Unset):
            expires_at = UNSET
        elif isinstance(self.expires_at, datetime.datetime):
            expires_at = self.expires_at.isoformat()
        else:
            expires_at = self.expires_at

        field_dict: dict[str, Any] = {}

        field_dict.update({})
        if hosts is not UNSET:
            field_dict["hosts"] = hosts
        if fabric is not UNSET:
            field_dict["fabric"] = fabric
        if replace is not UNSET:
            field_dict["replace"] = replace
        if expires_at is not UNSET:
            field_dict["expires_at"] = expires_at

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        d = dict(src_dict)
        hosts = cast(list[str], d.pop("hosts", UNSET))

        def _parse_fabric(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        fabric = _parse_fabric(d.pop("fabric", UNSET))

        replace = d.pop("replace", UNSET)

        def _parse_expires_at(data: object) -> datetime.datetime | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, str):
                    raise TypeError()
                expires_at_type_0 = datetime.datetime.fromisoformat(data)

                return expires_at_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(datetime.datetime | None | Unset, data)

        expires_at = _parse_expires_at(d.pop("expires_at", UNSET))

        enrolment_spec = cls(
            hosts=hosts,
            fabric=fabric,
            replace=replace,
            expires_at=expires_at,
        )

        return enrolment_spec
