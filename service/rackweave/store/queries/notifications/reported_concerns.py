"""The items of `attention` that the admins have been told of."""

from collections.abc import Iterable
from datetime import datetime
from typing import NamedTuple

import sqlalchemy as sa

from rackweave.store.tables import reported_concerns as reported
from rackweave.store.transaction import Tx


class Key(NamedTuple):
    kind: str
    subject_id: str


class Report(NamedTuple):
    reported_at: datetime
    was_resolved: bool


def everything(tx: Tx) -> dict[Key, Report]:
    rows = tx.all(reported.select())
    return {Key(r.kind, r.subject_id): Report(r.reported_at, r.was_resolved) for r in rows}


def add(tx: Tx, keys: Iterable[Key]) -> None:
    """Of two servers that add the same key, one meets the primary key and starts again."""
    insert = reported.insert().values(reported_at=tx.now, was_resolved=False)
    tx.run_many(insert, [key._asdict() for key in keys])


def mark_resolved(tx: Tx, keys: Iterable[Key]) -> None:
    update = reported.update().where(
        reported.c.kind == sa.bindparam("of"), reported.c.subject_id == sa.bindparam("id")
    )
    tx.run_many(
        update.values(was_resolved=True), [{"of": k.kind, "id": k.subject_id} for k in keys]
    )


def forget_resolved(tx: Tx, reported_before: datetime) -> None:
    is_old = reported.c.reported_at < reported_before
    tx.run(reported.delete().where(reported.c.was_resolved, is_old))
