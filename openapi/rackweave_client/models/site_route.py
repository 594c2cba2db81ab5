from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeVar, cast

from attrs import define as _attrs_define

from ..models.notification_kind import NotificationKind, check_notification_kind
from ..models.route_type import RouteType, check_route_type
from ..types import UNSET, Unset

T = TypeVar("T", bound="SiteRoute")


@_attrs_define
class SiteRoute:
    """A notification route that should exist.

    Attributes:
        name (str):
        type_ (RouteType):
        project (None | str | Unset): Default: the admins.
        url (None | str | Unset): `env:NAME` or `file:/PATH`. A new route needs it.
        secret (None | str | Unset): A reference to the signing secret. A new webhook needs it.
        muted (list[NotificationKind] | None | Unset): The kinds that it does not carry.
        enabled (bool | None | Unset): False stops it.
    """

    name: str
    type_: RouteType
    project: None | str | Unset = UNSET
    url: None | str | Unset = UNSET
    secret: None | str | Unset = UNSET
    muted: list[NotificationKind] | None | Unset = UNSET
    enabled: bool | None | Unset = UNSET

    def to_dict(self) -> dict[str, Any]:
        name = self.name

        type_: str = self.type_

        project: None | str | Unset
        if isinstance(self.project, Unset):
            project = UNSET
        else:
            project = self.project

        url: None | str | Unset
        if isinstance(self.url, Unset):
            url = UNSET
        else:
            url = self.url

        secret: None | str | Unset
        if isinstance(self.secret, Unset):
            secret = UNSET
        else:
            secret = self.secret

        muted: list[str] | None | Unset
        if isinstance(self.muted, Unset):
            muted = UNSET
        elif isinstance(self.muted, list):
            muted = []
            for muted_type_0_item_data in self.muted:
                muted_type_0_item: str = muted_type_0_item_data
                muted.append(muted_type_0_item)

        else:
            muted = self.muted

        enabled: bool | None | Unset
        if isinstance(self.enabled, Unset):
            enabled = UNSET
        else:
            enabled = self.enabled

        field_dict: dict[str, Any] = {}

        field_dict.update(
            {
                "name": name,
                "type": type_,
            }
        )
        if project is not UNSET:
            field_dict["project"] = project
        if url is not UNSET:
            field_dict["url"] = url
        if secret is not UNSET:
            field_dict["secret"] = secret
        if muted is not UNSET:
            field_dict["muted"] = muted
        if enabled is not UNSET:
            field_dict["enabled"] = enabled

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        d = dict(src_dict)
        name = d.pop("name")

        type_ = check_route_type(d.pop("type"))

        def _parse_project(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        project = _parse_project(d.pop("project", UNSET))

        def _parse_url(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        url = _parse_url(d.pop("url", UNSET))

        def _parse_secret(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        secret = _parse_secret(d.pop("secret", UNSET))

        def _parse_muted(data: object) -> list[NotificationKind] | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, list):
                    raise TypeError()
                muted_type_0 = []
                _muted_type_0 = data
                for muted_type_0_item_data in _muted_type_0:
                    muted_type_0_item = check_notification_kind(muted_type_0_item_data)

                    muted_type_0.append(muted_type_0_item)

                return muted_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(list[NotificationKind] | None | Unset, data)

        muted = _parse_muted(d.pop("muted", UNSET))

        def _parse_enabled(data: object) -> bool | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(bool | None | Unset, data)

        enabled = _parse_enabled(d.pop("enabled", UNSET))

        site_route = cls(
            name=name,
            type_=type_,
            project=project,
            url=url,
            secret=secret,
            muted=muted,
            enabled=enabled,
        )

        return site_route
