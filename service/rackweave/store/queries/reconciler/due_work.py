"""Finding the fabrics on which the reconciler has work, and bringing that work forward."""

from datetime import datetime
from operator import attrgetter
from typing import Any, NamedTuple

import sqlalchemy as sa
from sqlalchemy.ext.compiler import compiles

from rackweave.store.outbox import RECONCILER
from rackweave.store.tables import devices, fabric_leases, fabrics, nodes, trials
from rackweave.store.tables.columns import UtcTime
from rackweave.store.transaction import Query, Tx


class DatabaseClock(sa.FunctionElement[float]):
    """The database's time in seconds since 1970. Used because servers' clocks may disagree."""

    type = sa.Double()
    inherit_cache = True


@compiles(DatabaseClock, "sqlite")
def _sqlite_clock(*_: Any, **__: Any) -> str:
    return "((julianday('now') - 2440587.5) * 86400)"


@compiles(DatabaseClock, "postgresql")
def _postgresql_clock(*_: Any, **__: Any) -> str:
    return "date_part('epoch', clock_timestamp())"


LEASE_IS_OPEN = fabric_leases.c.expires_at < DatabaseClock()


class DueWork(NamedTuple):
    fabric_id: str
    due_at: datetime
    lease_ran_out: bool
    """Whether the last worker stopped without releasing the fabric lease."""


def _reconciling() -> list[Query]:
    """Queries for the fabric and the time of each piece of work, other than trials."""
    now = sa.bindparam("now", type_=UtcTime)
    return [
        sa.select(nodes.c.fabric_id, nodes.c.due_at).where(nodes.c.due_at.is_not(None)),
        sa.select(devices.c.fabric_id, devices.c.erase_due_at).where(
            devices.c.erase_due_at.is_not(None),
            ~sa.exists().where(fabrics.c.id == devices.c.fabric_id, fabrics.c.paused),
        ),
        sa.select(fabrics.c.id, now).where(fabrics.c.discovery_pending),
        sa.select(fabrics.c.id, now).where(fabrics.c.observe_at <= now),
    ]


def _due_work() -> Query:
    is_paused = sa.exists().where(fabrics.c.id == trials.c.fabric_id, fabrics.c.paused)
    of_trials = sa.select(trials.c.fabric_id, trials.c.due_at)
    of_trials = of_trials.where(trials.c.due_at.is_not(None), ~is_paused)
    due = sa.union_all(*_reconciling(), of_trials).subquery()
    # Subqueries rather than a join, so that the database does not start from all the leases.
    its_lease = fabric_leases.c.fabric_id == due.c.fabric_id
    is_open = sa.select(LEASE_IS_OPEN).where(its_lease).scalar_subquery()
    ran_out = sa.select(fabric_leases.c.expires_at > 0).where(its_lease).scalar_subquery()
    query = sa.select(due.c.fabric_id, sa.func.min(due.c.due_at), ran_out)
    return query.group_by(due.c.fabric_id).having(is_open)


_DUE_WORK = _due_work()
_ALL = sa.union_all(*_reconciling()).subquery()
_FIRST_DUE = sa.select(sa.func.min(_ALL.c.due_at)).where(
    _ALL.c.fabric_id == sa.bindparam("fabric_id")
)


def by_fabric(tx: Tx) -> list[DueWork]:
    """The earliest work on each fabric that no worker holds, soonest first."""
    return sorted(map(DueWork._make, tx.all(_DUE_WORK, now=tx.now)), key=attrgetter("due_at"))


def first(tx: Tx, fabric_id: str) -> datetime | None:
    """When the fabric next has work other than its trial."""
    first_due: datetime | None = tx.one(_FIRST_DUE, fabric_id=fabric_id, now=tx.now)[0]
    return first_due


def make_due(tx: Tx, *, fabric_id: str | None = None, node_id: str | None = None) -> None:
    """Make the waiting nodes of a fabric, or one node, due now, and wake the reconciler."""
    chosen = nodes.c.id == node_id if node_id else nodes.c.fabric_id == fabric_id
    tx.run(nodes.update().where(chosen, nodes.c.due_at > tx.now).values(due_at=tx.now))
    tx.announce(RECONCILER)


def make_erasures_due(tx: Tx, fabric_id: str) -> None:
    waiting = (devices.c.erase_due_at > tx.now, devices.c.fabric_id == fabric_id)
    tx.run(devices.update().where(*waiting).values(erase_due_at=tx.now))
