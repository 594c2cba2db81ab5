"""Deleting data that is older than a given time, one small batch per call.

Each function takes the cursor that its last call returned, or None to begin. It returns None once
nothing is left. All are safe to run on several servers at once.
"""

from datetime import datetime
from itertools import takewhile
from typing import Any

import sqlalchemy as sa

from rackweave.domain.common.ids import first_id_at
from rackweave.domain.states import CompositionState
from rackweave.store import tables
from rackweave.store.tables.jobs import LOG_KEPT
from rackweave.store.transaction import Tx

BATCH = 500
_WIDE_BATCH = 20
"""The batch size for large rows, such as those that hold a whole result."""
_FROM_THE_START = ""
_NEED_A_COMPOSITION = (tables.jobs, tables.sweeps, tables.user_jobs, tables.arrays)


def events(tx: Tx, before: datetime, _: str | None) -> str | None:
    """Delete old events. Ids are in time order, so this needs no index on `time`."""
    table = tables.events
    rows = tx.all(sa.select(table.c.id, table.c.time).order_by(table.c.id).limit(BATCH + 1))
    # Always keep the newest event, so that a restored site continues its ids from there.
    if old := [row.id for row in takewhile(lambda row: row.time < before, rows[:-1])]:
        tx.run(table.delete().where(table.c.id.in_(old)))
    return _FROM_THE_START if old else None


def idempotency_keys(tx: Tx, before: datetime, _: str | None) -> str | None:
    table = tables.idempotency_keys
    return _delete_oldest(tx, table, table.c.created_at, before)


def usage(tx: Tx, before: datetime, _: str | None) -> str | None:
    return _delete_oldest(tx, tables.holdings, tables.holdings.c.ended, before.timestamp())


def notifications(tx: Tx, before: datetime, _: str | None) -> str | None:
    return _delete_oldest(tx, tables.deliveries, tables.deliveries.c.ended_at, before)


def _delete_oldest(tx: Tx, table: sa.Table, age: sa.Column[Any], before: object) -> str | None:
    """Delete the oldest `BATCH` rows before a time, and any others of the same age."""
    ages = tx.all(sa.select(age).where(age < before).order_by(age).limit(BATCH))
    if ages:
        tx.run(table.delete().where(age >= ages[0][0], age <= ages[-1][0]))
    return _FROM_THE_START if ages else None


def logs(tx: Tx, before: datetime, _: str | None) -> str | None:
    lines, left = tables.log_lines, BATCH
    ended = sa.select(tables.jobs.c.id).where(sa.text(LOG_KEPT), tables.jobs.c.ended_at < before)
    found = tx.all(ended.order_by(tables.jobs.c.ended_at).limit(_WIDE_BATCH))
    for job in found:
        own = lines.c.job_id == job.id
        first = sa.select(sa.func.min(lines.c.number)).where(own).scalar_subquery()
        left -= tx.run(lines.delete().where(own, lines.c.number < first + left))
        if left <= 0:
            break
        if tx.first(sa.select(lines.c.number).where(own).limit(1)) is None:
            _update(tx, tables.jobs, job.id, log_purged_at=tx.now)
    return _FROM_THE_START if found else None


def samples(tx: Tx, before: datetime, _: str | None) -> str | None:
    """Delete a run's samples and its loss curve, but keep the figures of its result."""
    table = tables.benchmarks
    kept = table.c.samples_purged_at.is_(None), table.c.id < first_id_at("bmk", before)
    query = table.select().join(tables.jobs).where(*kept, tables.jobs.c.ended_at < before)
    found = tx.all(query.order_by(table.c.id).limit(_WIDE_BATCH))
    for benchmark in found:
        rest = benchmark.measurement and {**dict(benchmark.measurement), "curve": []}
        last = benchmark.progress and {**dict(benchmark.progress), "samples": []}
        _update(tx, table, benchmark.id, measurement=rest, progress=last, samples_purged_at=tx.now)
    return _FROM_THE_START if found else None


def _update(tx: Tx, table: sa.Table, key: str, **values: Any) -> None:
    tx.run(table.update().where(table.c.id == key), **values)


def compositions(tx: Tx, before: datetime, after: str | None) -> str | None:
    """Delete released compositions, except those that a result or anything live refers to."""
    table, attachments = tables.compositions, tables.attachments
    needs = [
        *(sa.select(1).where(t.c.composition_id == table.c.id) for t in _NEED_A_COMPOSITION),
        sa.select(1).where(
            attachments.c.composition_id == table.c.id, attachments.c.ended_at.is_(None)
        ),
    ]
    # Filter in Python: with these conditions in the WHERE, the database might scan a table.
    query = sa.select(
        table.c.id,
        table.c.state,
        table.c.ended_at,
        sa.func.coalesce(*(need.limit(1).scalar_subquery() for need in needs)).label("is_needed"),
    ).where(table.c.id > (after or ""), table.c.id < first_id_at("cmp", before))
    rows = tx.all(query.order_by(table.c.id).limit(BATCH // 5))
    done = [
        row.id
        for row in rows
        if row.state == CompositionState.RELEASED and row.ended_at < before and not row.is_needed
    ]
    if done:
        tx.run(attachments.delete().where(attachments.c.composition_id.in_(done)))
        tx.run(table.delete().where(table.c.id.in_(done)))
    return str(rows[-1].id) if rows else None


def revoked_tokens(tx: Tx, before: datetime, after: str | None) -> str | None:
    """Delete old revoked tokens, and the service accounts that are left with none.

    A server's admin token stays, because without its row the next start would create it again.
    So do the tokens of a sweep's owner, because a sweep needs its owner's account.
    """
    table, accounts = tables.tokens, tables.accounts
    query = table.select().where(table.c.id > (after or "")).order_by(table.c.id)
    batch = tx.all(query.limit(BATCH // 5))
    if old := [t for t in batch if t.revoked_at and t.revoked_at < before and not t.from_settings]:
        has_sweep = sa.exists().where(tables.sweeps.c.owner_id == table.c.account_id)
        tx.run(table.delete().where(table.c.id.in_(t.id for t in old), ~has_sweep))
        has_token = sa.exists().where(table.c.account_id == accounts.c.id)
        is_unused = ~has_token & ~accounts.c.is_person
        tx.run(accounts.delete().where(accounts.c.id.in_(t.account_id for t in old), is_unused))
    return str(batch[-1].id) if batch else None
