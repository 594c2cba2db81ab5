"""Finding fabrics that may have room for a request, and reading their free devices."""

from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

import sqlalchemy as sa
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler

from rackweave.domain.inventory.inventory import DeviceKind
from rackweave.store.queries.inventory.fabrics import FABRIC, SWITCH, SWITCHES_OF_FABRIC
from rackweave.store.queries.inventory.hosts import HOST, HOSTS_OF_FABRIC
from rackweave.store.queries.inventory.states import IS_FREE
from rackweave.store.queries.scheduling.free_counts import COLUMNS
from rackweave.store.records.inventory import FabricRecord, HostRecord, SwitchRecord
from rackweave.store.tables import devices, fabrics, free_counts
from rackweave.store.transaction import Query, Tx

_MOST_AT_A_TIME = 32
_PLACING = int.from_bytes(b"plac")
_FREE_HERE = (devices.c.fabric_id == free_counts.c.fabric_id) & IS_FREE


class Wanted(NamedTuple):
    """The minimum that a fabric must have free to be considered for a request."""

    hosts: int
    kinds: Mapping[DeviceKind, int]
    models: tuple[tuple[DeviceKind, str, int], ...] = ()
    gpus_in_a_chassis: int = 0
    only_reachable: bool = True
    """Whether to leave out the fabrics whose manager does not answer."""


class FreeDevice(NamedTuple):
    """The device fields that the planner needs. JSON stays text, so this can be a cache key."""

    id: str
    name: str
    kind: DeviceKind
    model: str
    switch: str | None
    memory_gib: float | None
    capacity_gib: float | None
    built_in: bool
    attached_host_id: str | None
    socket: int | None
    labels_json: str
    reachable_from_json: str | None


_FREE_DEVICES = (
    sa.select(
        *(devices.c[name] for name in FreeDevice._fields[:-3]),
        sa.func.coalesce(devices.c.stated_socket, devices.c.socket),
        sa.cast(devices.c.labels, sa.Text),
        sa.cast(devices.c.reachable_from, sa.Text),
    )
    .where(devices.c.fabric_id == sa.bindparam("fabric_id"), IS_FREE)
    .order_by(devices.c.id + "")
)


class FabricPool(NamedTuple):
    hosts: list[HostRecord]
    free_devices: list[FreeDevice]
    switches: list[SwitchRecord]


def read(tx: Tx, fabric_id: str) -> FabricPool:
    rows = tx.all_of(HOSTS_OF_FABRIC, _FREE_DEVICES, SWITCHES_OF_FABRIC, fabric_id=fabric_id)
    return FabricPool(
        list(map(HOST.record, rows[0])),
        list(map(FreeDevice._make, rows[1])),
        list(map(SWITCH.record, rows[2])),
    )


def fabrics_with(tx: Tx, wanted: Wanted, after: str = "") -> Iterator[FabricRecord]:
    """Yield the fabrics with enough free, oldest first. The planner decides if one really fits."""
    limit = 1  # The first fabric nearly always fits.
    while True:
        yield from (found := _search(tx, wanted, after, limit, uncontested=False))
        if len(found) < limit:
            return
        after, limit = found[-1].id, min(limit * 8, _MOST_AT_A_TIME)


def lock_uncontested_fabric_with(tx: Tx, wanted: Wanted) -> FabricRecord | None:
    """Lock the oldest fabric with enough free that no other open transaction is placing on."""
    return next(iter(_search(tx, wanted, "", _MOST_AT_A_TIME, uncontested=True)), None)


def fabrics_with_most_free(tx: Tx, kind: DeviceKind, limit: int) -> list[FabricRecord]:
    """The fabrics with the most free devices of a kind. Those with a free host come first."""
    counts = free_counts.c
    order = (counts.hosts > 0).desc(), counts[kind.value].desc(), counts.fabric_id
    query = FABRIC.select().select_from(free_counts.join(fabrics))
    best = sa.select(counts.fabric_id).order_by(*order).limit(limit).correlate(None)
    return FABRIC.all(tx, query.where(counts.fabric_id.in_(best)).order_by(*order))


def _search(
    tx: Tx, wanted: Wanted, after: str, limit: int, uncontested: bool
) -> list[FabricRecord]:
    query = _search_query(
        wanted.models, wanted.gpus_in_a_chassis, wanted.only_reachable, limit, uncontested
    )
    least = {kind.value: wanted.kinds.get(kind, 0) for kind in DeviceKind}
    return FABRIC.all(tx, query, after=after, hosts=wanted.hosts, **least)


@lru_cache(maxsize=256)
def _search_query(
    models: tuple[tuple[DeviceKind, str, int], ...],
    gpus_in_a_chassis: int,
    only_reachable: bool,
    limit: int,
    uncontested: bool,
) -> Query:
    key = free_counts.c.fabric_id
    tests = [free_counts.c[name] >= sa.bindparam(name) for name in COLUMNS]
    tests += [_has_model(*model) for model in models]
    if gpus_in_a_chassis:
        tests.append(_has_chassis(gpus_in_a_chassis))
    if only_reachable:
        tests.append(
            sa.select(fabrics.c.error).where(fabrics.c.id == key).scalar_subquery().is_(None)
        )
    query = sa.select(key).where(key > sa.bindparam("after"), *tests)
    found = query.order_by(key).limit(sa.literal_column(str(limit))).subquery()
    if uncontested:
        first = found.select().where(_Uncontested(found.c.fabric_id))
        found = first.limit(sa.literal_column("1")).subquery()
    query = FABRIC.select().join(found, found.c.fabric_id == fabrics.c.id).order_by(fabrics.c.id)
    return query.with_for_update(key_share=True, of=fabrics) if uncontested else query


class _Uncontested(sa.FunctionElement[bool]):
    """Tries an advisory lock on a fabric. False if another open transaction holds it."""

    inherit_cache = True


@compiles(_Uncontested, "sqlite")
def _one_writer_at_a_time(*_: Any, **__: Any) -> str:
    return "1"


@compiles(_Uncontested, "postgresql")
def _try_lock(element: _Uncontested, compiler: SQLCompiler, **options: Any) -> str:
    key = compiler.process(element.clauses, **options)
    return f"pg_try_advisory_xact_lock({_PLACING}, hashtext({key}))"


def _has_model(kind: DeviceKind, model: str, number: int) -> sa.ColumnElement[bool]:
    query = sa.select(sa.func.count()).where(_FREE_HERE, devices.c.kind == kind)
    # Beyond ASCII, the databases and Python do not agree on letter case.
    if model.isascii():
        query = query.where(sa.func.lower(devices.c.model) == model.lower())
    return query.scalar_subquery() >= number


def _has_chassis(gpus: int) -> sa.ColumnElement[bool]:
    """Whether one chassis has this many free GPUs, or a free built-in GPU might make up for it."""
    return (
        sa.select(devices.c.switch)
        .where(_FREE_HERE, devices.c.kind == DeviceKind.GPU)
        .group_by(devices.c.switch, devices.c.built_in)
        .having(devices.c.built_in | (sa.func.count() >= gpus))
        .exists()
    )
