"""Prices for an hour of a device."""

import re
from datetime import date, datetime
from decimal import Decimal
from typing import Annotated

from pydantic import AfterValidator, Field, WithJsonSchema

from rackweave.domain.common.pages import Page
from rackweave.domain.common.values import Input, Line, View
from rackweave.domain.inventory.inventory import DeviceKind

Exact = Annotated[Decimal, WithJsonSchema({"type": "string"})]
"""A decimal number. In JSON it is a string, so that no client rounds it."""

_AMOUNT = r"^[0-9]{1,9}(\.[0-9]{1,6})?$"
_CURRENCY = r"^[A-Za-z]{3,10}$"


def _check_amount(text: str) -> str:
    if not re.fullmatch(_AMOUNT, text):
        raise ValueError(
            "write a number such as 1.20, with up to nine digits before the point and six after it"
        )
    return text


def _check_currency(text: str) -> str:
    if not re.fullmatch(_CURRENCY, text):
        raise ValueError("write a code of 3 to 10 letters, such as EUR")
    return text.upper()


def _check_day(day: date) -> date:
    if not 2000 <= day.year < 3000:
        raise ValueError("must be in the years 2000 to 2999")
    return day


Amount = Annotated[
    str, Field(json_schema_extra={"pattern": _AMOUNT}), AfterValidator(_check_amount)
]
Currency = Annotated[
    str, Field(json_schema_extra={"pattern": _CURRENCY}), AfterValidator(_check_currency)
]


class PriceSpec(Input):
    """A new price. It applies until the next price for the same kind and model starts."""

    kind: DeviceKind
    model: Line | None = Field(
        default=None, description="Default: every model that has no price of its own."
    )
    per_hour: Amount = Field(description='For one device, as a string such as "1.20". "0" is free.')
    currency: Currency | None = Field(
        default=None, description="Required for the site's first price. All have the same one."
    )
    starts_on: Annotated[date, AfterValidator(_check_day)] | None = Field(
        default=None,
        description="The day from whose start it applies, in the time zone for costs. Default: "
        "now or, if these devices have never had a price, the whole past too.",
    )


class Price(View):
    """What an hour of a kind of device, or of one model, costs from some time on."""

    id: str
    kind: DeviceKind
    model: str | None
    per_hour: Exact
    currency: str
    starts_at: datetime | None = Field(description="Null if it covers the whole past.")
    ends_at: datetime | None = Field(description="When the next price for the same devices starts.")
    removable: bool = Field(description="Whether an admin may still remove it.")
    created_by: str
    created_at: datetime


class PricePage(Page[Price]):
    """A page of prices."""
