"""Queries on the compositions that wait in the queue, and on what they wait for."""

import json
import math
from collections.abc import Collection, Sequence
from datetime import datetime
from functools import lru_cache
from typing import NamedTuple

import sqlalchemy as sa

from rackweave.domain.inventory.inventory import DeviceKind
from rackweave.domain.states import CompositionState, WaitsFor
from rackweave.store.queries.common import among
from rackweave.store.queries.compositions.compositions import SUMMARIES, SUMMARY
from rackweave.store.queries.inventory.states import constant
from rackweave.store.records.compositions import CompositionSummary
from rackweave.store.tables import compositions, devices, events, fabrics, nodes, projects
from rackweave.store.tables import maintenance_windows as windows
from rackweave.store.transaction import Query, Tx


class Outlook(NamedTuple):
    """What a request may have to respect, besides what others hold now."""

    has_queue: bool
    first_fixed_start: float
    """When the first reservation or maintenance window starts. Infinite if there is none."""
    calendar_version: int
    """A fabric with a higher version has got a reservation or a window since this was read."""

    def has_fixed(self, before: float = math.inf) -> bool:
        return self.first_fixed_start < before


class Lengths(NamedTuple):
    """The numbers of waiting requests: in all, in a new request's project, and ahead of it."""

    total: int
    of_project: int
    ahead: int
    ahead_for_capacity: int
    """How many of the requests ahead wait for capacity, and so take up a booking."""


class Demand(NamedTuple):
    """The quota that each of `requests` identical waiting requests will use."""

    devices: Sequence[tuple[str, str, int]]
    waits_for: WaitsFor | None
    owner: str | None
    requests: int


class Holder(NamedTuple):
    """A composition that currently holds hosts and devices."""

    id: str
    state: CompositionState
    generation: int
    priority: int
    expires_at: datetime | None
    progressed_at: datetime
    drive_grace_seconds: int


_IS_QUEUED = compositions.c.state == constant(CompositionState.QUEUED)
_IS_AHEAD = compositions.c.priority >= sa.bindparam("priority")
_IS_OF_PROJECT = compositions.c.project_id == sa.bindparam("project_id")
_ORDER = (compositions.c.priority.desc(), compositions.c.id)
_WAITING = SUMMARIES.where(_IS_QUEUED).order_by(*_ORDER)
_WAITING_IDS = sa.select(compositions.c.id).where(_IS_QUEUED).order_by(*_ORDER)
_ANY_WAITING = sa.select(sa.exists().where(_IS_QUEUED))
_OUTLOOK = sa.select(
    sa.exists().where(_IS_QUEUED),
    sa.select(sa.func.min(compositions.c.starts_at))
    .where(compositions.c.state == constant(CompositionState.RESERVED))
    .scalar_subquery(),
    sa.select(sa.func.min(windows.c.starts_at))
    .where(windows.c.ends_at > sa.bindparam("now"))
    .scalar_subquery(),
    sa.select(sa.func.max(fabrics.c.calendar_version)).scalar_subquery(),
)
_COUNT = sa.func.count()
_LENGTHS = sa.select(
    _COUNT,
    _COUNT.filter(_IS_OF_PROJECT),
    _COUNT.filter(_IS_AHEAD),
    _COUNT.filter(_IS_AHEAD, compositions.c.waits_for == constant(WaitsFor.CAPACITY)),
).where(_IS_QUEUED)
_LAST_CHANGE = sa.select(_COUNT, sa.func.max(compositions.c.updated_at)).where(_IS_QUEUED)
_DEMAND = (sa.cast(compositions.c.demand, sa.Text), compositions.c.waits_for, compositions.c.owner)
_DEMANDS = (
    sa.select(*_DEMAND, _COUNT).where(_IS_QUEUED, _IS_OF_PROJECT, _IS_AHEAD).group_by(*_DEMAND)
)
_ON_FABRICS = sa.select(nodes.c.composition_id).where(among(nodes.c.fabric_id, "fabric_ids"))
_HOLDERS = (
    sa.select(*(compositions.c[name] for name in Holder._fields[:-1]))
    .add_columns(projects.c.drive_grace_seconds)
    .join_from(compositions, projects)
    .where(compositions.c.id.in_(_ON_FABRICS))
)
_ESTIMATE = ("reason", "waits_for", "expected_start", "could_start_at")
_SAVE_ESTIMATE = compositions.update().where(compositions.c.id == sa.bindparam("key"), _IS_QUEUED)


def waiting(tx: Tx) -> list[CompositionSummary]:
    """The queued compositions, in queue order."""
    return SUMMARY.all(tx, _WAITING)


def waiting_ids(tx: Tx) -> list[str]:
    return tx.scalars(_WAITING_IDS)


def any_waiting(tx: Tx) -> bool:
    return bool(tx.one(_ANY_WAITING)[0])


def outlook(tx: Tx) -> Outlook:
    has_queue, *starts, version = tx.one(_OUTLOOK, now=tx.now)
    first = min((start.timestamp() for start in starts if start), default=math.inf)
    return Outlook(bool(has_queue), first, version or 0)


def last_change(tx: Tx) -> tuple[int, datetime | None]:
    """The queue's length and last update time. Any change to the queue changes one of them."""
    length, edited_at = tx.one(_LAST_CHANGE)
    return length, edited_at


def positions(tx: Tx) -> dict[str, int]:
    return {key: position for position, key in enumerate(waiting_ids(tx), start=1)}


def lengths(tx: Tx, project_id: str, priority: int) -> Lengths:
    return Lengths(*tx.one(_LENGTHS, project_id=project_id, priority=priority))


def demands(tx: Tx, project_id: str, priority: int) -> list[Demand]:
    """The quota demands of a project's waiting requests that have at least this priority."""
    rows = tx.all(_DEMANDS, project_id=project_id, priority=priority)
    return [Demand(json.loads(text or "[]"), *rest) for text, *rest in rows]


def holders(tx: Tx, fabric_ids: Collection[str]) -> list[Holder]:
    return list(map(Holder._make, tx.all(_HOLDERS, fabric_ids=list(fabric_ids))))


def save_estimates(tx: Tx, requests: Sequence[CompositionSummary]) -> None:
    """Save each request's reason for waiting and expected start, if it is still queued."""
    changed = (each for each in requests if each.has_changed(*_ESTIMATE))
    rows = [{"key": each.id} | {name: vars(each)[name] for name in _ESTIMATE} for each in changed]
    tx.run_many(_SAVE_ESTIMATE, rows)


def shorten_leases(tx: Tx, project_id: str, longest: int) -> None:
    """Apply a project's new limit on leases to its waiting requests."""
    longer = compositions.c.lease_seconds.is_(None) | (compositions.c.lease_seconds > longest)
    own = compositions.update().where(_IS_QUEUED, compositions.c.project_id == project_id, longer)
    tx.run(own.values(lease_seconds=longest))


def edited_since(tx: Tx, event_id: int) -> set[str]:
    """The ids of the fabrics, hosts and other site objects that changed after event `event_id`."""
    is_about_work = events.c.project_id.is_not(None)
    query = sa.select(events.c.subject_id).where(events.c.id > event_id, ~is_about_work)
    return set(tx.scalars(query.distinct()))


def fabrics_having(
    tx: Tx, wanted: tuple[tuple[DeviceKind, str | None, int], ...], limit: int
) -> list[str]:
    """The ids of the oldest fabrics with enough devices of each kind and model, free or not."""
    return tx.scalars(_fabrics_having(wanted, limit))


@lru_cache(maxsize=256)
def _fabrics_having(wanted: tuple[tuple[DeviceKind, str | None, int], ...], limit: int) -> Query:
    query = sa.select(fabrics.c.id).order_by(fabrics.c.id).limit(limit)
    for kind, model, number in wanted:
        count = sa.select(_COUNT).where(devices.c.fabric_id == fabrics.c.id, devices.c.kind == kind)
        # Beyond ASCII, the databases and Python do not agree on letter case.
        if model and model.isascii():
            count = count.where(sa.func.lower(devices.c.model) == model.lower())
        query = query.where(count.scalar_subquery() >= number)
    return query


def models_of(tx: Tx, kind: DeviceKind) -> dict[str, str]:
    """The model of each device of this kind, by the device's id."""
    query = sa.select(devices.c.id, devices.c.model).where(devices.c.kind == kind)
    return {row.id: row.model for row in tx.all(query)}
