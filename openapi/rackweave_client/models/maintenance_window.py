from __future__ import annotations

import datetime
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

if TYPE_CHECKING:
    from ..models.affected_composition import AffectedComposition


T = TypeVar("T", bound="MaintenanceWindow")


@_attrs_define
class MaintenanceWindow:
    """A period that no new lease may run into. With no switch or host, it covers the fabric.

    Attributes:
        id (str):
        fabric (str):
        switch (None | str):
        host (None | str):
        starts_at (datetime.datetime):
        ends_at (datetime.datetime):
        note (None | str):
        affected (list[AffectedComposition]): What runs into it even so. A member sees only their own projects' work.
        created_by (str):
        created_at (datetime.datetime):
    """

    id: str
    fabric: str
    switch: None | str
    host: None | str
    starts_at: datetime.datetime
    ends_at: datetime.datetime
    note: None | str
    affected: list[AffectedComposition]
    created_by: str
    created_at: datetime.datetime
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        id = self.id

        fabric = self.fabric

        switch: None | str
        switch = self.switch

        host: None | str
        host = self.host

        starts_at = self.starts_at.isoformat()

        ends_at = self.ends_at.isoformat()

        note: None | str
        note = self.note

        affected = []
        for affected_item_data in self.affected:
            affected_item = affected_item_data.to_dict()
            affected.append(affected_item)

        created_by = self.created_by

        created_at = self.created_at.isoformat()

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "id": id,
                "fabric": fabric,
                "switch": switch,
                "host": host,
                "starts_at": starts_at,
                "ends_at": ends_at,
                "note": note,
                "affected": affected,
                "created_by": created_by,
                "created_at": created_at,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        from ..models.affected_composition import AffectedComposition  # noqa: PLC0415

        d = dict(src_dict)
        id = d.pop("id")

        fabric = d.pop("fabric")

        def _parse_switch(data: object) -> None | str:
            if data is None:
                return data
            return cast(None | str, data)

        switch = _parse_switch(d.pop("switch"))

        def _parse_host(data: object) -> None | str:
            if data is None:
                return data
            return cast(None | str, data)

        host = _parse_host(d.pop("host"))

        starts_at = datetime.datetime.fromisoformat(d.pop("starts_at"))

        ends_at = datetime.datetime.fromisoformat(d.pop("ends_at"))

        def _parse_note(data: object) -> None | str:
            if data is None:
                return data
            return cast(None | str, data)

        note = _parse_note(d.pop("note"))

        affected = []
        _affected = d.pop("affected")
        for affected_item_data in _affected:
            affected_item = AffectedComposition.from_dict(affected_item_data)

            affected.append(affected_item)

        created_by = d.pop("created_by")

        created_at = datetime.datetime.fromisoformat(d.pop("created_at"))

        maintenance_window = cls(
            id=id,
            fabric=fabric,
            switch=switch,
            host=host,
            starts_at=starts_at,
            ends_at=ends_at,
            note=note,
            affected=affected,
            created_by=created_by,
            created_at=created_at,
        )

        maintenance_window.additional_properties = d
        return maintenance_window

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
