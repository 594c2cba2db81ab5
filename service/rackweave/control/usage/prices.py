"""Use cases for prices. A month that has ended keeps the prices that it had."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from decimal import Decimal
from zoneinfo import ZoneInfo

from rackweave import store
from rackweave.control.events import events
from rackweave.domain.common.ids import new_id
from rackweave.domain.common.pages import PageRequest
from rackweave.domain.errors import Code, Refusal
from rackweave.domain.identity.access import READERS, Principal, Role
from rackweave.domain.usage.months import Month, start_of
from rackweave.domain.usage.prices import Price, PricePage, PriceSpec
from rackweave.store.queries import paging
from rackweave.store.records.usage import PriceRecord
from rackweave.store.transaction import Tx

MOST_PRICES = 1000
_TIME_TO_UNDO = timedelta(hours=24)


def per_hour(prices: Sequence[PriceRecord], kind: str, model: str, at: datetime) -> Decimal | None:
    """The model's own price at this time, or else its kind's. `prices` are in order of start."""
    for subject in (model, None):
        for price in reversed(prices):
            if price.start <= at and price.is_for(kind, subject):
                return Decimal(price.per_hour)
    return None


def create(
    tx: Tx, who: Principal, spec: PriceSpec, zone: ZoneInfo, other_models: Sequence[str] = ()
) -> Price:
    who.require(Role.ADMIN)
    tx.lock_admission()  # Two first prices must not bring two currencies.
    prices = store.prices.in_order(tx)
    if len(prices) >= MOST_PRICES:
        raise Refusal(Code.IN_USE, f"the site already has {MOST_PRICES:,} prices, past and present")
    rivals = [p for p in prices if p.is_for(spec.kind, spec.model) or p.is_for(spec.kind, None)]
    default_start = tx.now if rivals else None
    price = PriceRecord(
        id=new_id("prc"),
        kind=spec.kind,
        model=_known_model(tx, spec, other_models),
        per_hour=str(Decimal(spec.per_hour)),
        currency=_currency(spec, prices),
        starts_at=start_of(spec.starts_on, zone) if spec.starts_on else default_start,
        created_by=who.name,
        created_at=tx.now,
    )
    _require_past_unchanged(price, rivals, Month.at(tx.now, zone))
    store.prices.save(tx, price)
    events.record(tx, who, "price.set", price, _describe(price, zone))
    return _view(tx.now, price, store.prices.in_order(tx), zone)


def _currency(spec: PriceSpec, prices: Sequence[PriceRecord]) -> str:
    currency = prices[0].currency if prices else spec.currency
    if currency is None:
        raise Refusal.of_field("currency", "required for the first price, such as EUR")
    if spec.currency not in (None, currency):
        raise Refusal.of_field("currency", f"the site's prices are in {currency}")
    return currency


def _known_model(tx: Tx, spec: PriceSpec, other_models: Sequence[str]) -> str | None:
    """The model as the site spells it. A mistyped one would silently price nothing."""
    if spec.model is None:
        return None
    models = store.usage.models_ever_known(tx, spec.kind)
    for model in (*models, *other_models):
        if model.casefold() == spec.model.casefold():
            return model
    known = ", ".join(models[:10]) or "none"
    message = f"no {spec.kind} of model {spec.model} is known; there are: {known}"
    raise Refusal.of_field("model", message)


def _require_past_unchanged(new: PriceRecord, rivals: Sequence[PriceRecord], month: Month) -> None:
    """Refuse a price that would replace another in a month that has ended.

    It may reach back over hours that have had no price.
    """
    later = [p.start for p in rivals if p.is_for(new.kind, new.model) and p.start > new.start]
    past_until = min([month.start, *later])
    if new.start < past_until and any(rival.start < past_until for rival in rivals):
        message = (
            f"a month that has ended keeps its price for {new.name}; "
            f"the new one can start on {month.first_day} or later"
        )
        raise Refusal.of_field("starts_on", message)


def page(tx: Tx, who: Principal, request: PageRequest, zone: ZoneInfo) -> PricePage:
    who.require(*READERS)
    prices = store.prices.in_order(tx)
    shown, cursor = paging.part(sorted(prices, key=lambda price: price.name), request)
    items = [_view(tx.now, price, prices, zone) for price in shown]
    return PricePage(items=items, next_cursor=cursor)


def get(tx: Tx, who: Principal, price_id: str, zone: ZoneInfo) -> Price:
    who.require(*READERS)
    prices = store.prices.in_order(tx)
    return _view(tx.now, _find(prices, price_id), prices, zone)


def _find(prices: Sequence[PriceRecord], price_id: str) -> PriceRecord:
    for price in prices:
        if price.id == price_id:
            return price
    raise Refusal(Code.NOT_FOUND, f"there is no price '{price_id}'")


def remove(tx: Tx, who: Principal, price_id: str, zone: ZoneInfo) -> None:
    """Take back a price that was a mistake."""
    who.require(Role.ADMIN)
    tx.lock_admission()
    price = _find(store.prices.in_order(tx), price_id)
    if not _is_removable(tx.now, price, zone):
        detail = "this price applies to a month that has ended, so it stays; set a new one instead"
        raise Refusal(Code.WRONG_STATE, detail)
    store.prices.delete(tx, price)
    events.record(tx, who, "price.removed", price, _describe(price, zone))


def _is_removable(now: datetime, price: PriceRecord, zone: ZoneInfo) -> bool:
    # A first price covers the past at once, so a typing mistake in it needs a way back.
    return price.start >= Month.at(now, zone).start or now - price.created_at < _TIME_TO_UNDO


def _describe(price: PriceRecord, zone: ZoneInfo) -> str:
    start = f"{price.starts_at.astimezone(zone):%F %H:%M %Z}" if price.starts_at else None
    return f"{price.per_hour} {price.currency} an hour, from {start or 'the beginning'}"


def _view(
    now: datetime, price: PriceRecord, prices: Sequence[PriceRecord], zone: ZoneInfo
) -> Price:
    same = [each for each in prices if each.is_for(price.kind, price.model)]
    following = same[[each.id for each in same].index(price.id) + 1 :]
    derived = {
        "ends_at": following[0].starts_at if following else None,
        "removable": _is_removable(now, price, zone),
    }
    return Price.model_validate(vars(price) | derived)
