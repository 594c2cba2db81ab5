"""One worker to a fabric. Each new holder gets a higher fence, which shuts out the last."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

import sqlalchemy as sa
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.functions import FunctionElement

from rackweave.store.tables import fabrics, leases, nodes
from rackweave.store.transaction import Tx


class _Clock(FunctionElement[float]):
    """The database's time in seconds. Servers' own clocks may disagree."""

    type = sa.Double()
    inherit_cache = True


@compiles(_Clock, "sqlite")
def _sqlite_clock(*_: Any, **__: Any) -> str:
    return "((julianday('now') - 2440587.5) * 86400)"


@compiles(_Clock, "postgresql")
def _postgresql_clock(*_: Any, **__: Any) -> str:
    return "date_part('epoch', clock_timestamp())"


_IS_OPEN = leases.c.expires_at < _Clock()


@dataclass(frozen=True)
class Lease:
    fabric_id: str
    fence: int


def fabrics_with_work(tx: Tx) -> list[tuple[str, datetime]]:
    """Fabrics that nobody holds, each with a time at which something there is due."""
    due = (
        sa.select(nodes.c.fabric_id, sa.func.min(nodes.c.due_at).label("due_at"))
        .join(leases, leases.c.fabric_id == nodes.c.fabric_id)
        .where(nodes.c.due_at.is_not(None), _IS_OPEN)
        .group_by(nodes.c.fabric_id)
    )
    unheld = sa.select(fabrics.c.id).join(leases).where(_IS_OPEN)
    to_observe = sa.union(
        unheld.where(fabrics.c.discovery_pending), unheld.where(fabrics.c.observe_at <= tx.now)
    )
    work = [(row.fabric_id, row.due_at) for row in tx.all(due)]
    return work + [(row.id, tx.now) for row in tx.all(to_observe)]


def acquire(tx: Tx, fabric_id: str, seconds: float) -> Lease | None:
    # A frozen holder may still have the row locked. Waiting for it would stall every fabric.
    free = leases.select().where(leases.c.fabric_id == fabric_id, _IS_OPEN)
    row = tx.first(free.with_for_update(key_share=True, skip_locked=True))
    if row is None:
        return None
    tx.update(leases, fabric_id, fence=row.fence + 1, expires_at=_Clock() + seconds)
    return Lease(fabric_id, row.fence + 1)


def renew(tx: Tx, lease: Lease, seconds: float) -> bool:
    """False if it was lost. If true, nobody can take it until this transaction ends."""
    ours = (leases.c.fabric_id == lease.fabric_id) & (leases.c.fence == lease.fence)
    return tx.run(leases.update().where(ours).values(expires_at=_Clock() + seconds)) == 1


def release(tx: Tx, lease: Lease) -> None:
    # The fence moves too, so that a renewal still on its way cannot revive the lease.
    ours = (leases.c.fabric_id == lease.fabric_id) & (leases.c.fence == lease.fence)
    tx.run(leases.update().where(ours).values(fence=leases.c.fence + 1, expires_at=0))
