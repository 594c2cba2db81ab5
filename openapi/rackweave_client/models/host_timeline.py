from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

if TYPE_CHECKING:
    from ..models.timeline_entry import TimelineEntry


T = TypeVar("T", bound="HostTimeline")


@_attrs_define
class HostTimeline:
    """One host, and what it is taken for, earliest first.

    Attributes:
        host (str):
        host_id (str):
        switch (None | str):
        entries (list[TimelineEntry]):
    """

    host: str
    host_id: str
    switch: None | str
    entries: list[TimelineEntry]
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        host = self.host

        host_id = self.host_id

        switch: None | str
        switch = self.switch

        entries = []
        for entries_item_data in self.entries:
            entries_item = entries_item_data.to_dict()
            entries.append(entries_item)

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "host": host,
                "host_id": host_id,
                "switch": switch,
                "entries": entries,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.timeline_entry import TimelineEntry  # noqa: PLC0415

        d = dict(src_dict)
        host = d.pop("host")

        host_id = d.pop("host_id")

        def _parse_switch(data: object) -> None | str:
            if data is None:
                return data
            return cast(None | str, data)

        switch = _parse_switch(d.pop("switch"))

        entries = []
        _entries = d.pop("entries")
        for entries_item_data in _entries:
            entries_item = TimelineEntry.from_dict(entries_item_data)

            entries.append(entries_item)

        host_timeline = cls(
            host=host,
            host_id=host_id,
            switch=switch,
            entries=entries,
        )

        host_timeline.additional_properties = d
        return host_timeline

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
