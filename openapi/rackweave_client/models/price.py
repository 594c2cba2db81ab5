from __future__ import annotations

import datetime
from collections.abc import Mapping
from typing import Any, TypeVar, cast

from attrs import define as _attrs_define
from attrs import field as _attrs_field

from ..models.device_kind import DeviceKind, check_device_kind

T = TypeVar("T", bound="Price")


@_attrs_define
class Price:
    """What an hour of a kind of device, or of one model, costs from some time on.

    Attributes:
        id (str):
        kind (DeviceKind):
        model (None | str):
        per_hour (str):
        currency (str):
        starts_at (datetime.datetime | None): Null if it covers the whole past.
        ends_at (datetime.datetime | None): When the next price for the same devices starts.
        removable (bool): Whether an admin may still remove it.
        created_by (str):
        created_at (datetime.datetime):
    """

    id: str
    kind: DeviceKind
    model: None | str
    per_hour: str
    currency: str
    starts_at: datetime.datetime | None
    ends_at: datetime.datetime | None
    removable: bool
    created_by: str
    created_at: datetime.datetime
    additional_properties: dict[str, Any] = _attrs_field(init=False, factory=dict)

    def to_dict(self) -> dict[str, Any]:
        id = self.id

        kind: str = self.kind

        model: None | str
        model = self.model

        per_hour = self.per_hour

        currency = self.currency

        starts_at: None | str
        if isinstance(self.starts_at, datetime.datetime):
            starts_at = self.starts_at.isoformat()
        else:
            starts_at = self.starts_at

        ends_at: None | str
        if isinstance(self.ends_at, datetime.datetime):
            ends_at = self.ends_at.isoformat()
        else:
            ends_at = self.ends_at

        removable = self.removable

        created_by = self.created_by

        created_at = self.created_at.isoformat()

        field_dict: dict[str, Any] = {}
        field_dict.update(self.additional_properties)
        field_dict.update(
            {
                "id": id,
                "kind": kind,
                "model": model,
                "per_hour": per_hour,
                "currency": currency,
                "starts_at": starts_at,
                "ends_at": ends_at,
                "removable": removable,
                "created_by": created_by,
                "created_at": created_at,
            }
        )

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        d = dict(src_dict)
        id = d.pop("id")

        kind = check_device_kind(d.pop("kind"))

        def _parse_model(data: object) -> None | str:
            if data is None:
                return data
            return cast(None | str, data)

        model = _parse_model(d.pop("model"))

        per_hour = d.pop("per_hour")

        currency = d.pop("currency")

        def _parse_starts_at(data: object) -> datetime.datetime | None:
            if data is None:
                return data
            try:
                if not isinstance(data, str):
                    raise TypeError()
                starts_at_type_0 = datetime.datetime.fromisoformat(data)

                return starts_at_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(datetime.datetime | None, data)

        starts_at = _parse_starts_at(d.pop("starts_at"))

        def _parse_ends_at(data: object) -> datetime.datetime | None:
            if data is None:
                return data
            try:
                if not isinstance(data, str):
                    raise TypeError()
                ends_at_type_0 = datetime.datetime.fromisoformat(data)

                return ends_at_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(datetime.datetime | None, data)

        ends_at = _parse_ends_at(d.pop("ends_at"))

        removable = d.pop("removable")

        created_by = d.pop("created_by")

        created_at = datetime.datetime.fromisoformat(d.pop("created_at"))

        price = cls(
            id=id,
            kind=kind,
            model=model,
            per_hour=per_hour,
            currency=currency,
            starts_at=starts_at,
            ends_at=ends_at,
            removable=removable,
            created_by=created_by,
            created_at=created_at,
        )

        price.additional_properties = d
        return price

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
