"""Finding the problems that need a person. Each call computes them from the current state."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Any, NamedTuple

import sqlalchemy as sa

from rackweave.domain.checks.checks import AWAITS_BURN_IN, CHECKS_PROJECT
from rackweave.domain.common.pages import Order, PageRequest
from rackweave.domain.identity.access import Scope
from rackweave.domain.inventory.inventory import FAILED_A_CHECK
from rackweave.domain.operations.attention import ConcernKind as Kind
from rackweave.domain.states import CompositionState, DeviceState, Health, VolumeState
from rackweave.store.queries import paging
from rackweave.store.queries.common import matches, where
from rackweave.store.queries.identity.accounts import may_work_in
from rackweave.store.queries.operations.backup_attempts import LATEST_BY_TIMER
from rackweave.store.queries.user_jobs.user_jobs import IS_LIVE as JOB_IS_LIVE
from rackweave.store.tables import (
    accounts,
    agents,
    arrays,
    backup_attempts,
    compositions,
    devices,
    events,
    fabrics,
    hosts,
    nodes,
    notification_routes,
    projects,
    user_jobs,
    volumes,
)
from rackweave.store.tables.columns import UtcTime
from rackweave.store.transaction import Query, Tx

_LEASE_ENDS_WITHIN = timedelta(hours=1)
_USUAL_WAIT = timedelta(minutes=5)
_SLOW_RUNS_SHOWN_FOR = timedelta(days=7)

_KINDS = list(Kind)
_CHANGING = (CompositionState.COMPOSING.value, CompositionState.RELEASING.value)
_LEASED = (
    CompositionState.COMPOSING.value,
    CompositionState.READY.value,
    CompositionState.DEGRADED.value,
)

Column = sa.ColumnElement[Any]


class Finding(NamedTuple):
    kind: Kind
    subject_id: str
    subject: str
    detail: str | None
    fabric: str | None
    project: str | None
    time: datetime | None


def counts(tx: Tx, scope: Scope) -> dict[Kind, int]:
    found = _found(tx, scope)
    rows = tx.all(sa.select(found.c.rank, sa.func.count()).group_by(found.c.rank))
    return {_KINDS[rank]: count for rank, count in rows}


def page(tx: Tx, request: PageRequest, scope: Scope) -> tuple[list[Finding], str | None]:
    """A page of findings, worst kind first. The cursor is an offset, as no key has that order."""
    found, start = _found(tx, scope), paging.number(request.cursor or "0")
    age = found.c.subject_id.desc() if request.order is Order.NEWEST else found.c.subject_id
    query = sa.select(found).order_by(found.c.rank, age).limit(request.limit + 1)
    rows = tx.all(query.offset(sa.literal(start, sa.BigInteger)))
    cursor = str(start + request.limit) if len(rows) > request.limit else None
    return [Finding(_KINDS[rank], *rest) for rank, *rest in rows[: request.limit]], cursor


def everything(tx: Tx) -> list[Finding]:
    found = _found(tx, None)
    rows = tx.all(sa.select(found).order_by(found.c.rank, found.c.subject_id))
    return [Finding(_KINDS[rank], *rest) for rank, *rest in rows]


def _found(tx: Tx, scope: Scope) -> sa.Subquery:
    """The subquery for all findings. A project sees only its work, its hosts, and the fabrics."""
    parts = [where(query, (projects.c.id, scope)) for query in (*_work(tx), *_left_behind())]
    silent = _on_host(Kind.AGENT_SILENT, time=agents.c.seen_at).join(agents)
    silent = silent.where(agents.c.expires_at <= tx.now)
    if scope is None:
        parts += [silent.where(hosts.c.in_service), *_pool(tx), _failing_routes(), _backup(tx)]
    else:
        own = sa.select(nodes.c.host_id).join(compositions)
        own = own.where(matches(compositions.c.project_id, scope))
        parts.append(silent.where(hosts.c.id.in_(own)))
    return sa.union_all(*_fabrics(), *parts).subquery()


def _fabrics() -> Iterator[Query]:
    lost = _about(fabrics, Kind.FABRIC_UNREACHABLE, fabrics.c.error, time=fabrics.c.observed_at)
    yield lost.where(fabrics.c.error.is_not(None))
    yield _about(fabrics, Kind.FABRIC_PAUSED).where(fabrics.c.paused)


def _failing_routes() -> Query:
    """The error is left out, since viewers see this list and only admins may see a route."""
    since = notification_routes.c.failing_since
    query = _about(notification_routes, Kind.NOTIFICATIONS_FAILING, time=since)
    return query.where(notification_routes.c.enabled, since.is_not(None))


def _backup(tx: Tx) -> Query:
    """The timer's latest attempt, if it failed or had no successor. Only admins see the error."""
    attempt = backup_attempts.c
    has_failed = attempt.error.is_not(None)
    kind = sa.case((has_failed, _rank(Kind.BACKUP_FAILED)), else_=_rank(Kind.BACKUP_OVERDUE))
    return _row(kind, attempt.id, attempt.machine, None, time=attempt.ended_at).where(
        attempt.id == LATEST_BY_TIMER.scalar_subquery(),
        attempt.overdue_at.is_not(None),
        has_failed | (attempt.overdue_at < tx.now),
    )


def _pool(tx: Tx) -> Iterator[Query]:
    """Queries for hardware problems, leaving out what an admin has taken out of service."""
    unhealthy = devices.c.health != Health.OK.value
    by_health = {
        Health.FAILED: Kind.DEVICE_FAILED,
        Health.MISSING: Kind.DEVICE_MISSING,
        Health.WARNING: Kind.DEVICE_WARNING,
        Health.OK: Kind.DEVICE_OUT_OF_SERVICE,
    }
    detail = sa.case((unhealthy, devices.c.model), else_=devices.c.note)
    # One query for all four kinds, so that the site's largest table is scanned once.
    query = _about(devices, _by(devices.c.health, by_health), detail, fabric=_fabric_of(devices))
    # Rackweave itself took such a device out of service, so no admin may know of it yet.
    failed_a_check = ~devices.c.in_service & devices.c.note.startswith(FAILED_A_CHECK)
    # A GPU that only waits for its burn-in enters service by itself.
    needs_a_person = devices.c.note.is_distinct_from(AWAITS_BURN_IN)
    yield query.where((unhealthy == devices.c.in_service) | failed_a_check, needs_a_person)
    held = _about(devices, Kind.DRIVE_HELD, devices.c.hold_reason, fabric=_fabric_of(devices))
    yield held.where(devices.c.state == DeviceState.HELD.value)

    has_agent = sa.exists().where(agents.c.host_id == hosts.c.id, agents.c.inventory.is_not(None))
    usable = (hosts.c.in_service, hosts.c.present, ~hosts.c.is_foreign)
    yield _on_host(Kind.HOST_NEEDS_AGENT).where(*usable, ~hosts.c.agentless, ~has_agent)

    yield _on_host(Kind.HOST_MISSING).where(hosts.c.in_service, ~hosts.c.present)
    ours = sa.exists().where(nodes.c.host_id == hosts.c.id) | hosts.c.trial_id.is_not(None)
    taken = (hosts.c.is_foreign | hosts.c.has_devices, hosts.c.present, ~ours)
    yield _on_host(Kind.HOST_FOREIGN).where(hosts.c.in_service, *taken)

    degraded = compositions.c.state == CompositionState.DEGRADED.value
    why = sa.case((degraded, compositions.c.reason), else_=nodes.c.holdup)
    query = _row(Kind.ARRAY_DEGRADED, arrays.c.id, nodes.c.host_name, why, nodes.c.fabric_name)
    yield query.select_from(arrays.join(compositions).join(nodes)).where(degraded | _is_held_up(tx))


def _work(tx: Tx) -> Iterator[Query]:
    def composition(kind: Kind | Column, detail: Column | None, **more: Column) -> Query:
        query = _about(compositions, kind, detail, project=projects.c.name, **more)
        return query.join(projects).where(~compositions.c.serves_volumes)

    state = compositions.c.state
    broken = {
        CompositionState.DEGRADED: Kind.COMPOSITION_DEGRADED,
        CompositionState.FAILED: Kind.COMPOSITION_FAILED,
    }
    yield composition(_by(state, broken), compositions.c.reason).where(state.in_(map(str, broken)))

    holdup = sa.select(nodes.c.host_name + ": " + nodes.c.holdup).order_by(nodes.c.id).limit(1)
    holdup = holdup.where(nodes.c.composition_id == compositions.c.id, _is_held_up(tx))
    why = holdup.correlate(compositions).scalar_subquery()
    yield composition(Kind.COMPOSITION_HELD_UP, why).where(state.in_(_CHANGING), why.is_not(None))

    since = user_jobs.c.waiting_since
    job = _about(user_jobs, Kind.JOB_HELD_UP, user_jobs.c.holdup, project=projects.c.name)
    yield job.join(projects).where(JOB_IS_LIVE, since < tx.now - _USUAL_WAIT)

    risk, start = compositions.c.reason, compositions.c.starts_at
    at_risk = composition(Kind.RESERVATION_AT_RISK, risk, time=start)
    yield at_risk.where(state == CompositionState.RESERVED.value, risk.is_not(None))

    end = compositions.c.expires_at
    ending = composition(Kind.LEASE_ENDING, None, time=end).where(projects.c.name != CHECKS_PROJECT)
    yield ending.where(state.in_(_LEASED), end < tx.now + _LEASE_ENDS_WITHIN)

    fabric, until = _fabric_of(devices), devices.c.kept_until
    kept = _about(devices, Kind.DRIVE_KEPT, fabric=fabric, project=projects.c.name, time=until)
    kept = kept.join(projects, projects.c.id == devices.c.kept_project_id)
    yield kept.where(devices.c.state == DeviceState.KEPT.value)

    unhealthy = {
        VolumeState.UNAVAILABLE: Kind.VOLUME_UNAVAILABLE,
        VolumeState.DEGRADED: Kind.VOLUME_DEGRADED,
        VolumeState.FAILED: Kind.VOLUME_FAILED,
    }
    kind = _by(volumes.c.state, unhealthy)
    query = _about(
        volumes, kind, volumes.c.reason, fabric=volumes.c.fabric, project=projects.c.name
    )
    yield query.join(projects).where(volumes.c.state.in_(map(str, unhealthy)))

    # Slow runs are found by their events, which are indexed and small. Adding "" to the project's
    # id keeps SQLite from using that index, and so from reading all of the project's events.
    run = (events.c.subject_id, events.c.subject, events.c.message)
    query = _row(Kind.BENCHMARK_BEHIND, *run, project=projects.c.name, time=events.c.time)
    yield query.select_from(events.join(projects, projects.c.id == events.c.project_id + "")).where(
        events.c.action == "benchmark.fell_behind", events.c.time > tx.now - _SLOW_RUNS_SHOWN_FOR
    )


def _left_behind() -> Iterator[Query]:
    """Queries for what people still hold in projects where they may no longer work."""
    is_leased = compositions.c.state.in_(_LEASED) & ~compositions.c.serves_volumes
    is_stored = volumes.c.ended_at.is_(None) & (volumes.c.state != VolumeState.DELETING.value)
    is_kept = devices.c.state == DeviceState.KEPT.value
    for table, owner, project_id, is_held in (
        (compositions, compositions.c.owner, compositions.c.project_id, is_leased),
        (volumes, volumes.c.owner, volumes.c.project_id, is_stored),
        (devices, devices.c.kept_owner, devices.c.kept_project_id, is_kept),
    ):
        query = _about(table, Kind.OWNER_LEFT, owner, project=projects.c.name)
        query = query.join(projects, projects.c.id == project_id)
        query = query.join(accounts, accounts.c.is_person & (accounts.c.name == owner))
        yield query.where(is_held, ~may_work_in(project_id))


def _is_held_up(tx: Tx) -> Column:
    """Whether a node's change has met a failure, or has waited for unusually long."""
    is_late = compositions.c.progressed_at < tx.now - _USUAL_WAIT
    return nodes.c.holdup.is_not(None) & (nodes.c.last_failure.is_not(None) | is_late)


def _on_host(kind: Kind, **more: Column) -> Query:
    return _about(hosts, kind, fabric=_fabric_of(hosts), **more)


def _fabric_of(table: sa.Table) -> Column:
    return sa.select(fabrics.c.name).where(fabrics.c.id == table.c.fabric_id).scalar_subquery()


def _about(
    table: sa.Table, kind: Kind | Column, detail: Column | None = None, **more: Column
) -> Query:
    return _row(kind, table.c.id, table.c.name, detail, **more).select_from(table)


def _row(
    kind: Kind | Column,
    key: Column,
    name: Column,
    detail: Column | None,
    fabric: Column | None = None,
    project: Column | None = None,
    time: Column | None = None,
) -> Query:
    """Select the fields of a `Finding`, with the kind as its rank in `ConcernKind`."""
    texts = {"subject": name, "detail": detail, "fabric": fabric, "project": project}
    return sa.select(
        (_rank(kind) if isinstance(kind, Kind) else kind).label("rank"),
        key.label("subject_id"),
        *(sa.cast(column, sa.Text).label(label) for label, column in texts.items()),
        (sa.cast(None, UtcTime) if time is None else time).label("time"),
    )


def _by(column: Column, kinds: dict[Any, Kind]) -> Column:
    """A CASE expression that maps the column's value to the rank of its kind in `kinds`."""
    return sa.case({str(value): _rank(kind) for value, kind in kinds.items()}, value=column)


def _rank(kind: Kind) -> Column:
    return sa.literal_column(str(_KINDS.index(kind)), sa.Integer)
