from __future__ import annotations

import datetime
from collections.abc import Mapping
from typing import Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..models.notification_kind import NotificationKind, check_notification_kind
from ..models.route_state import RouteState, check_route_state
from ..models.route_type import RouteType, check_route_type

T = TypeVar("T", bound="NewNotificationRoute")


@_attrs_define
class NewNotificationRoute:
    """A route that has just been added.

    Attributes:
        id (str):
        name (str):
        type_ (RouteType):
        project (None | str): Null for e-mail, and for a route to the admins.
        url_reference (None | str): Where the server reads the URL, if it does.
        muted (list[NotificationKind]):
        enabled (bool):
        state (RouteState):
        error (None | str): Why it is failing.
        failing_since (datetime.datetime | None):
        last_sent_at (datetime.datetime | None):
        pending (int): How many messages wait to be sent.
        created_by (str):
        created_at (datetime.datetime):
        updated_at (datetime.datetime):
        secret (None | str): The signing secret that was made for a webhook. Only this reply has it.
    """

    id: str
    name: str
    type_: RouteType
    project: None | str
    url_reference: None | str
    muted: list[NotificationKind]
    enabled: bool
    state: RouteState
    error: None | str
    failing_since: datetime.datetime | None
    last_sent_at: datetime.datetime | None
    pending: int
    created_by: str
    created_at: datetime.datetime
    updated_at: datetime.datetime
    secret: None | str
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        id = self.id

        name = self.name

        type_: str = self.type_

        project: None | str
        project = self.project

        url_reference: None | str
        url_reference = self.url_reference

        muted = []
        for muted_item_data in self.muted:
            muted_item: str = muted_item_data
            muted.append(muted_item)

        enabled = self.enabled

        state: str = self.state

        error: None | str
        error = self.error

        failing_since: None | str
        if isinstance(self.failing_since, datetime.datetime):
            failing_since = self.failing_since.isoformat()
        else:
            failing_since = self.failing_since

        last_sent_at: None | str
        if isinstance(self.last_sent_at, datetime.datetime):
            last_sent_at = self.last_sent_at.isoformat()
        else:
            last_sent_at = self.last_sent_at

        pending = self.pending

        created_by = self.created_by

        created_at = self.created_at.isoformat()

        updated_at = self.updated_at.isoformat()

        secret: None | str
        secret = self.secret

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "id": id,
                "name": name,
                "type": type_,
                "project": project,
                "url_reference": url_reference,
                "muted": muted,
                "enabled": enabled,
                "state": state,
                "error": error,
                "failing_since": failing_since,
                "last_sent_at": last_sent_at,
                "pending": pending,
                "created_by": created_by,
                "created_at": created_at,
                "updated_at": updated_at,
                "secret": secret,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        d = dict(src_dict)
        id = d.pop("id")

        name = d.pop("name")

        type_ = check_route_type(d.pop("type"))

        def _parse_project(data: object) -> None | str:
            if data is None:
                return data
            return cast(None | str, data)

        project = _parse_project(d.pop("project"))

        def _parse_url_reference(data: object) -> None | str:
            if data is None:
                return data
            return cast(None | str, data)

        url_reference = _parse_url_reference(d.pop("url_reference"))

        muted = []
        _muted = d.pop("muted")
        for muted_item_data in _muted:
            muted_item = check_notification_kind(muted_item_data)

            muted.append(muted_item)

        enabled = d.pop("enabled")

        state = check_route_state(d.pop("state"))

        def _parse_error(data: object) -> None | str:
            if data is None:
                return data
            return cast(None | str, data)

        error = _parse_error(d.pop("error"))

        def _parse_failing_since(data: object) -> datetime.datetime | None:
            if data is None:
                return data
            try:
                if not isinstance(data, str):
                    raise TypeError()
                failing_since_type_0 = datetime.datetime.fromisoformat(data)

                return failing_since_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(datetime.datetime | None, data)

        failing_since = _parse_failing_since(d.pop("failing_since"))

        def _parse_last_sent_at(data: object) -> datetime.datetime | None:
            if data is None:
                return data
            try:
                if not isinstance(data, str):
                    raise TypeError()
                last_sent_at_type_0 = datetime.datetime.fromisoformat(data)

                return last_sent_at_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(datetime.datetime | None, data)

        last_sent_at = _parse_last_sent_at(d.pop("last_sent_at"))

        pending = d.pop("pending")

        created_by = d.pop("created_by")

        created_at = datetime.datetime.fromisoformat(d.pop("created_at"))

        updated_at = datetime.datetime.fromisoformat(d.pop("updated_at"))

        def _parse_secret(data: object) -> None | str:
            if data is None:
                return data
            return cast(None | str, data)

        secret = _parse_secret(d.pop("secret"))

        new_notification_route = cls(
            id=id,
            name=name,
            type_=type_,
            project=project,
            url_reference=url_reference,
            muted=muted,
            enabled=enabled,
            state=state,
            error=error,
            failing_since=failing_since,
            last_sent_at=last_sent_at,
            pending=pending,
            created_by=created_by,
            created_at=created_at,
            updated_at=updated_at,
            secret=secret,
        )

        new_notification_route.additional_properties = d
        return new_notification_route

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
