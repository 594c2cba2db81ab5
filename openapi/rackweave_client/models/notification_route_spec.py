from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeVar, cast

from attrs import define as _attrs_define

from ..models.notification_kind import NotificationKind, check_notification_kind
from ..models.route_type import RouteType, check_route_type
from ..types import UNSET, Unset

T = TypeVar("T", bound="NotificationRouteSpec")


@_attrs_define
class NotificationRouteSpec:
    """A place to send notifications to.

    Attributes:
        name (str):
        type_ (RouteType):
        url (str): It is never shown again. Or a reference on the server, `env:NAME` or `file:/PATH`.
        secret (None | str | Unset): A webhook's signing secret, `whsec_...`. Or a reference on the server, `env:NAME`
            or `file:/PATH`. Default: a new one.
        project (None | str | Unset): The project that Slack or a webhook serves. Default: the admins.
        muted (list[NotificationKind] | Unset): The kinds that it does not carry.
        enabled (bool | Unset):  Default: True.
    """

    name: str
    type_: RouteType
    url: str
    secret: None | str | Unset = UNSET
    project: None | str | Unset = UNSET
    muted: list[NotificationKind] | Unset = UNSET
    enabled: bool | Unset = True

    def to_dict(self) -> dict[str, Any]:
        name = self.name

        type_: str = self.type_

        url = self.url

        secret: None | str | Unset
        if isinstance(self.secret, Unset):
            secret = UNSET
        else:
            secret = self.secret

        project: None | str | Unset
        if isinstance(self.project, Unset):
            project = UNSET
        else:
            project = self.project

        muted: list[str] | Unset = UNSET
        if not isinstance(self.muted, Unset):
            muted = []
            for muted_item_data in self.muted:
                muted_item: str = muted_item_data
                muted.append(muted_item)

        enabled = self.enabled

        field_dict: dict[str, Any] = {}

        field_dict.update(
            {
                "name": name,
                "type": type_,
                "url": url,
            }
        )
        if secret is not UNSET:
            field_dict["secret"] = secret
        if project is not UNSET:
            field_dict["project"] = project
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

        url = d.pop("url")

        def _parse_secret(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        secret = _parse_secret(d.pop("secret", UNSET))

        def _parse_project(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        project = _parse_project(d.pop("project", UNSET))

        _muted = d.pop("muted", UNSET)
        muted: list[NotificationKind] | Unset = UNSET
        if _muted is not UNSET:
            muted = []
            for muted_item_data in _muted:
                muted_item = check_notification_kind(muted_item_data)

                muted.append(muted_item)

        enabled = d.pop("enabled", UNSET)

        notification_route_spec = cls(
            name=name,
            type_=type_,
            url=url,
            secret=secret,
            project=project,
            muted=muted,
            enabled=enabled,
        )

        return notification_route_spec
