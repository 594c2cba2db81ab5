from __future__ import annotations

import datetime
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar

from attrs import define as _attrs_define
from attrs import field as _attrs_field

if TYPE_CHECKING:
    from ..models.host_timeline import HostTimeline
    from ..models.maintenance_window import MaintenanceWindow


T = TypeVar("T", bound="Timeline")


@_attrs_define
class Timeline:
    """The present leases, the reservations and the maintenance windows of one fabric.

    Attributes:
        fabric (str):
        since (datetime.datetime):
        until (datetime.datetime):
        hosts (list[HostTimeline]):
        windows (list[MaintenanceWindow]): All of the period's windows, with those of chassis that have no hosts.
    """

    fabric: str
    since: datetime.datetime
    until: datetime.datetime
    hosts: list[HostTimeline]
    windows: list[MaintenanceWindow]
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        fabric = self.fabric

        since = self.since.isoformat()

        until = self.until.isoformat()

        hosts = []
        for hosts_item_data in self.hosts:
            hosts_item = hosts_item_data.to_dict()
            hosts.append(hosts_item)

        windows = []
        for windows_item_data in self.windows:
            windows_item = windows_item_data.to_dict()
            windows.append(windows_item)

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "fabric": fabric,
                "since": since,
                "until": until,
                "hosts": hosts,
                "windows": windows,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.host_timeline import HostTimeline  # noqa: PLC0415
        from ..models.maintenance_window import MaintenanceWindow  # noqa: PLC0415

        d = dict(src_dict)
        fabric = d.pop("fabric")

        since = datetime.datetime.fromisoformat(d.pop("since"))

        until = datetime.datetime.fromisoformat(d.pop("until"))

        hosts = []
        _hosts = d.pop("hosts")
        for hosts_item_data in _hosts:
            hosts_item = HostTimeline.from_dict(hosts_item_data)

            hosts.append(hosts_item)

        windows = []
        _windows = d.pop("windows")
        for windows_item_data in _windows:
            windows_item = MaintenanceWindow.from_dict(windows_item_data)

            windows.append(windows_item)

        timeline = cls(
            fabric=fabric,
            since=since,
            until=until,
            hosts=hosts,
            windows=windows,
        )

        timeline.additional_properties = d
        return timeline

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
