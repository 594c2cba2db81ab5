"""Counting what the site has now. Ended work is left out, so a long history costs nothing."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from itertools import product
from typing import Any

import sqlalchemy as sa

from rackweave.domain.inventory.inventory import DeviceKind
from rackweave.domain.notifications.messages import DeliveryState
from rackweave.domain.operations.site_counts import SiteCounts
from rackweave.domain.states import (
    BenchmarkState,
    CompositionState,
    DeviceState,
    HostState,
    VolumeState,
)
from rackweave.store.queries.inventory.hosts import count_by_state
from rackweave.store.queries.inventory.states import SHOWN_STATE
from rackweave.store.tables import (
    agents,
    compositions,
    deliveries,
    devices,
    fabrics,
    jobs,
    nodes,
    notification_routes,
    volumes,
)
from rackweave.store.transaction import Tx

_COUNT = sa.func.count()


def read(tx: Tx) -> SiteCounts:
    queued = compositions.c.state == CompositionState.QUEUED.value
    _, queue_age = _oldest(tx, compositions.c.created_at, queued)
    work = {
        "change": _oldest(tx, nodes.c.due_at, nodes.c.due_at <= tx.now),
        "observation": _oldest(tx, fabrics.c.observe_at, fabrics.c.observe_at <= tx.now),
    }
    return SiteCounts(
        devices=_devices(tx),
        hosts=_with_zeros(HostState, count_by_state(tx).items()),
        fabrics=_either(tx, fabrics.c.error.is_(None), "reachable", "unreachable"),
        agents=_either(tx, agents.c.expires_at > tx.now, "online", "silent"),
        compositions=_by_state(
            tx, compositions, [s for s in CompositionState if s is not CompositionState.RELEASED]
        ),
        benchmarks=_by_state(tx, jobs, [s for s in BenchmarkState if not s.settled]),
        volumes=_by_state(tx, volumes, [s for s in VolumeState if s is not VolumeState.DELETED]),
        notification_routes=_routes(tx),
        notifications=_by_state(tx, deliveries, [DeliveryState.PENDING, DeliveryState.FAILED]),
        queue_age_seconds=queue_age,
        due={name: count for name, (count, _) in work.items()},
        overdue_seconds={name: seconds for name, (_, seconds) in work.items()},
    )


def _devices(tx: Tx) -> dict[tuple[str, str], int]:
    each = sa.select(devices.c.kind, SHOWN_STATE.label("state")).subquery()
    rows = tx.all(sa.select(each, _COUNT).group_by(each.c.kind, each.c.state))
    zeros: dict[tuple[str, str], int] = dict.fromkeys(product(DeviceKind, DeviceState), 0)
    return zeros | {(kind, state): int(count) for kind, state, count in rows}


def _routes(tx: Tx) -> dict[str, int]:
    enabled = sa.select(notification_routes).where(notification_routes.c.enabled).subquery()
    return _either(tx, enabled.c.error.is_(None), "ok", "failing")


def _by_state(tx: Tx, table: sa.Table, states: list[str]) -> dict[str, int]:
    query = sa.select(table.c.state, _COUNT).where(table.c.state.in_(map(str, states)))
    return _with_zeros(states, tx.all(query.group_by(table.c.state)))


def _with_zeros(states: Iterable[str], rows: Iterable[Sequence[Any]]) -> dict[str, int]:
    return dict.fromkeys(states, 0) | {row[0]: row[1] for row in rows}


def _either(tx: Tx, condition: sa.ColumnElement[bool], yes: str, no: str) -> dict[str, int]:
    total, matching = tx.one(sa.select(_COUNT, sa.func.count(sa.case((condition, 1)))))
    return {yes: matching, no: total - matching}


def _oldest(
    tx: Tx, moment: sa.Column[datetime], condition: sa.ColumnElement[bool]
) -> tuple[int, float]:
    """Count the matching rows, and the seconds since the earliest `moment` among them."""
    count, earliest = tx.one(sa.select(_COUNT, sa.func.min(moment)).where(condition))
    return count, max(0, (tx.now - earliest).total_seconds()) if count else 0
