from __future__ import annotations

import datetime
from collections.abc import Mapping
from typing import Any, TypeVar, cast

from attrs import define as _attrs_define

from ..models.device_kind import DeviceKind, check_device_kind
from ..types import UNSET, Unset

T = TypeVar("T", bound="PriceSpec")


@_attrs_define
class PriceSpec:
    """A new price. It applies until the next price for the same kind and model starts.

    Attributes:
        kind (DeviceKind):
        per_hour (str): For one device, as a string such as "1.20". "0" is free.
        model (None | str | Unset): Default: every model that has no price of its own.
        currency (None | str | Unset): Required for the site's first price. All have the same one.
        starts_on (datetime.date | None | Unset): The day from whose start it applies, in the time zone for costs.
            Default: now or, if these devices have never had a price, the whole past too.
    """

    kind: DeviceKind
    per_hour: str
    model: None | str | Unset = UNSET
    currency: None | str | Unset = UNSET
    starts_on: datetime.date | None | Unset = UNSET

    def to_dict(self) -> dict[str, Any]:
        kind: str = self.kind

        per_hour = self.per_hour

        model: None | str | Unset
        if isinstance(self.model, Unset):
            model = UNSET
        else:
            model = self.model

        currency: None | str | Unset
        if isinstance(self.currency, Unset):
            currency = UNSET
        else:
            currency = self.currency

        starts_on: None | str | Unset
        if isinstance(self.starts_on, Unset):
            starts_on = UNSET
        elif isinstance(self.starts_on, datetime.date):
            starts_on = self.starts_on.isoformat()
        else:
            starts_on = self.starts_on

        field_dict: dict[str, Any] = {}

        field_dict.update(
            {
                "kind": kind,
                "per_hour": per_hour,
            }
        )
        if model is not UNSET:
            field_dict["model"] = model
        if currency is not UNSET:
            field_dict["currency"] = currency
        if starts_on is not UNSET:
            field_dict["starts_on"] = starts_on

        return field_dict

    @classmethod
    def from_dict(cls: type[T], src_dict: Mapping[str, Any]) -> T:
        d = dict(src_dict)
        kind = check_device_kind(d.pop("kind"))

        per_hour = d.pop("per_hour")

        def _parse_model(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        model = _parse_model(d.pop("model", UNSET))

        def _parse_currency(data: object) -> None | str | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            return cast(None | str | Unset, data)

        currency = _parse_currency(d.pop("currency", UNSET))

        def _parse_starts_on(data: object) -> datetime.date | None | Unset:
            if data is None:
                return data
            if isinstance(data, Unset):
                return data
            try:
                if not isinstance(data, str):
                    raise TypeError()
                starts_on_type_0 = datetime.date.fromisoformat(data)

                return starts_on_type_0
            except (TypeError, ValueError, AttributeError, KeyError):
                pass
            return cast(datetime.date | None | Unset, data)

        starts_on = _parse_starts_on(d.pop("starts_on", UNSET))

        price_spec = cls(
            kind=kind,
            per_hour=per_hour,
            model=model,
            currency=currency,
            starts_on=starts_on,
        )

        return price_spec
