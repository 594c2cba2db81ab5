"""The use case that works out a month's hours and costs.

Only a line is rounded. Every total is a sum of lines, so the figures add up as they are shown.
"""

from collections import Counter
from collections.abc import Sequence
from decimal import ROUND_HALF_UP, Decimal
from functools import cache, partial
from itertools import groupby, pairwise
from operator import attrgetter
from zoneinfo import ZoneInfo

from rackweave import store
from rackweave.control.common import lookup
from rackweave.control.usage.prices import per_hour
from rackweave.domain.identity.access import READERS, Principal, Scope
from rackweave.domain.inventory.inventory import DeviceKind
from rackweave.domain.usage.costs import (
    CostLine,
    CostReport,
    CostRow,
    CostTotal,
    OwnerCost,
    ProjectCost,
)
from rackweave.domain.usage.months import Month
from rackweave.store.records.usage import PriceRecord
from rackweave.store.transaction import Tx

_MILLISECONDS_AN_HOUR = 3_600_000
_NO_HOURS, _CENT = Decimal("0.0000"), Decimal("0.01")


def report(
    tx: Tx,
    who: Principal,
    zone: ZoneInfo,
    month: str | None,
    project: str | None,
    owner: str | None,
) -> CostReport:
    who.require(*READERS)
    period = Month.at(tx.now, zone) if month is None else Month.parse(month, zone)
    scope, name = lookup.scope(tx, who, project), lookup.owner(tx, who, owner)
    prices = store.prices.in_order(tx)
    lines = _lines(tx, period, prices, scope, name)
    return CostReport(
        month=str(period),
        time_zone=zone.key,
        starts_at=period.start,
        ends_at=period.end,
        complete=period.end <= tx.now,
        currency=prices[0].currency if prices else None,
        total=_total(lines),
        projects=[_project(key, list(own)) for key, own in groupby(lines, attrgetter("project"))],
        lines=lines,
    )


def _lines(
    tx: Tx, month: Month, prices: Sequence[PriceRecord], scope: Scope, only_owner: str | None
) -> list[CostLine]:
    start, end = month.start, max(month.start, min(month.end, tx.now))
    changes = {price.start for price in prices if start < price.start < end}
    held: Counter[tuple[str, str | None, str, str, Decimal | None]] = Counter()
    for since, until in pairwise(sorted({start, *changes, end})):
        price_of = cache(partial(per_hour, prices, at=since))
        found = store.usage.milliseconds_held(tx, scope, only_owner, since, until)
        for (project, owner, kind, model), milliseconds in found.items():
            held[project, owner, kind, model, price_of(kind, model)] += milliseconds
    lines = []
    for (project, owner, kind, model, price), milliseconds in held.items():
        hours = (Decimal(milliseconds) / _MILLISECONDS_AN_HOUR).quantize(_NO_HOURS, ROUND_HALF_UP)
        cost = None if price is None else (hours * price).quantize(_CENT, ROUND_HALF_UP)
        lines.append(
            CostLine(
                project=project,
                owner=owner,
                kind=DeviceKind(kind),
                model=model,
                hours=hours,
                per_hour=price,
                cost=cost,
            )
        )
    return sorted(lines, key=lambda line: (line.project, line.owner or "", line.kind, line.model))


def _total(lines: Sequence[CostLine]) -> CostTotal:
    costs = [line.cost for line in lines if line.cost is not None]
    return CostTotal(
        gpu_hours=sum((line.hours for line in lines if line.kind is DeviceKind.GPU), _NO_HOURS),
        cost=sum(costs, Decimal(0)) if costs else None,
        unpriced_hours=sum((line.hours for line in lines if line.cost is None), _NO_HOURS),
    )


def _project(name: str, lines: Sequence[CostLine]) -> ProjectCost:
    owners = [
        OwnerCost(owner=owner, **dict(_total(list(own))))
        for owner, own in groupby(lines, attrgetter("owner"))
    ]
    return ProjectCost(project=name, owners=owners, **dict(_total(lines)))


def rows(found: CostReport) -> list[CostRow]:
    """A report's lines, for a CSV file."""
    shared = found.model_dump(include={"currency", "month", "time_zone"})
    return [
        CostRow(**dict(line), **shared, unpriced_hours=_total([line]).unpriced_hours)
        for line in found.lines
    ]
