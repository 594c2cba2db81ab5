"""Summaries of many fabrics, and of all the devices of one, for the console."""

from collections import Counter
from collections.abc import Sequence

import sqlalchemy as sa

from rackweave.domain.identity.access import Scope
from rackweave.domain.inventory.inventory import DeviceKind
from rackweave.domain.inventory.overview import DeviceCount, DeviceSummary
from rackweave.domain.states import DeviceState, Health
from rackweave.store.queries.common import matches, where
from rackweave.store.queries.inventory.states import (
    IS_IN_A_BUSY_HOST,
    IS_PRESENT,
    SHOWN_STATE,
    is_shown_as,
)
from rackweave.store.tables import claims, compositions, devices, free_counts, hosts, nodes
from rackweave.store.transaction import Tx


def device_totals(tx: Tx, fabric_id: str | None) -> list[tuple[DeviceKind, int, int]]:
    """Each kind of device that the site or one fabric has, with the number free and in all."""

    def count_by_kind(condition: sa.ColumnElement[bool]) -> Counter[DeviceKind]:
        query = sa.select(devices.c.kind, sa.func.count()).where(condition).group_by(devices.c.kind)
        rows = tx.all(where(query, (devices.c.fabric_id, fabric_id)))
        return Counter({row[0]: row[1] for row in rows})

    sums = sa.select(*(sa.func.sum(free_counts.c[kind.value]) for kind in DeviceKind))
    free = tx.one(where(sums, (free_counts.c.fabric_id, fabric_id)))
    # The free counts include built-in devices that nobody can have while their host is busy.
    present, in_busy_hosts = count_by_kind(IS_PRESENT), count_by_kind(IS_IN_A_BUSY_HOST)
    return [
        (kind, number - in_busy_hosts[kind], present[kind])
        for kind, number in zip(DeviceKind, free, strict=True)
        if present[kind]
    ]


def device_counts(tx: Tx, fabric_ids: Sequence[str]) -> list[DeviceCount]:
    count, group = sa.func.count(), (devices.c.fabric_id, devices.c.kind)
    query = sa.select(
        *group,
        count.filter(devices.c.health != Health.MISSING.value),
        count.filter(is_shown_as(DeviceState.FREE)),
        count.filter(devices.c.health != Health.OK.value),
    )
    rows = tx.all(query.where(devices.c.fabric_id.in_(fabric_ids)).group_by(*group))
    return sorted(map(DeviceCount._make, rows), key=lambda each: [*DeviceKind].index(each.kind))


def host_counts(tx: Tx, fabric_ids: Sequence[str]) -> dict[str, int]:
    query = sa.select(hosts.c.fabric_id, sa.func.count()).where(hosts.c.present)
    query = query.where(hosts.c.fabric_id.in_(fabric_ids)).group_by(hosts.c.fabric_id)
    return {row[0]: row[1] for row in tx.all(query)}


def device_summaries(tx: Tx, fabric_id: str, scope: Scope) -> list[DeviceSummary]:
    """Summarise a fabric's devices. Only the compositions in `scope` are named."""
    holds_it = compositions.c.id == nodes.c.composition_id
    if scope is not None:
        holds_it &= matches(compositions.c.project_id, scope)
    query = sa.select(
        *(devices.c[name] for name in ("id", "name", "kind", "model", "switch")),
        SHOWN_STATE,
        # A fault is what the host reports, even where the fabric sees nothing wrong.
        sa.case((claims.c.fault.is_(None), devices.c.health), else_=Health.FAILED.value),
        devices.c.in_service,
        sa.case((devices.c.built_in, devices.c.attached_host_id)),
        compositions.c.name,
        compositions.c.id,
    ).select_from(
        devices.outerjoin(claims, claims.c.device_id == devices.c.id)
        .outerjoin(nodes, nodes.c.id == claims.c.node_id)
        .outerjoin(compositions, holds_it)
    )
    rows = tx.all(query.where(devices.c.fabric_id == fabric_id).order_by(devices.c.id))
    return list(map(DeviceSummary._make, rows))
