"""The fabric lease, which lets one worker at a time change a fabric.

Each new holder gets a higher fence number. Every write by a worker checks that number, so a
worker that has lost the lease can change nothing.
"""

from collections.abc import Mapping
from datetime import datetime
from typing import Any, NamedTuple

import sqlalchemy as sa

from rackweave.store.queries.inventory.fabrics import FABRIC
from rackweave.store.queries.reconciler.due_work import LEASE_IS_OPEN, DatabaseClock
from rackweave.store.records.inventory import FabricRecord
from rackweave.store.tables import (
    driver_states,
    fabric_leases,
    fabrics,
    hosts,
    nodes,
    trials,
)
from rackweave.store.transaction import Tx


class Lease(NamedTuple):
    fabric_id: str
    fence: int

    @property
    def held(self) -> dict[str, Any]:
        """The parameters for `IS_HELD`."""
        return {"held_id": self.fabric_id, "held_fence": self.fence}


class WorkerStart(NamedTuple):
    """The data that a worker loads once it has the fabric lease."""

    fabric: FabricRecord
    driver_state: dict[str, Any]
    has_adopted_machines: bool
    trial_due_at: datetime | None


IS_HELD = (fabric_leases.c.fabric_id == sa.bindparam("held_id")) & (
    fabric_leases.c.fence == sa.bindparam("held_fence")
)
_EXPIRY = DatabaseClock() + sa.bindparam("seconds", type_=sa.Double)
# A frozen holder may still have the row locked, and waiting for it would hold up the caller.
_OPEN = (
    sa.select(fabric_leases.c.fabric_id)
    .where(fabric_leases.c.fabric_id == sa.bindparam("wanted_id"), LEASE_IS_OPEN)
    .with_for_update(key_share=True, skip_locked=True)
    .correlate(None)
)
_ACQUIRE = (
    fabric_leases.update()
    .where(fabric_leases.c.fabric_id == _OPEN.scalar_subquery())
    .values(fence=fabric_leases.c.fence + 1, expires_at=_EXPIRY)
    .returning(fabric_leases.c.fence)
)
_RENEW = fabric_leases.update().where(IS_HELD).values(expires_at=_EXPIRY)
# The fence goes up too, so that a renewal that is still on its way cannot revive the lease.
_RELEASED = {"fence": fabric_leases.c.fence + 1, "expires_at": 0}
_RELEASE = fabric_leases.update().where(IS_HELD).values(_RELEASED)

_ON_FABRIC = nodes.c.fabric_id == fabrics.c.id
_TRIAL_DUE_AT = (
    sa.select(sa.func.min(trials.c.due_at))
    .where(trials.c.fabric_id == fabrics.c.id, ~fabrics.c.paused)
    .scalar_subquery()
)
_START = (
    sa.select(
        driver_states.c.state,
        sa.exists().where(_ON_FABRIC, nodes.c.adopted),
        _TRIAL_DUE_AT,
        *FABRIC.columns,
    )
    .select_from(fabrics.join(driver_states))
    .where(fabrics.c.id == sa.bindparam("id"))
)
_HELD_ID = sa.select(fabric_leases.c.fabric_id).where(IS_HELD).with_for_update(key_share=True)
_SAVE_DRIVER_STATE = driver_states.update().where(
    driver_states.c.fabric_id == _HELD_ID.scalar_subquery()
)


def acquire(tx: Tx, fabric_id: str, seconds: float) -> Lease | None:
    """Take the fabric lease for `seconds`. Returns None if another worker has it."""
    row = tx.first(_ACQUIRE, wanted_id=fabric_id, seconds=seconds)
    return Lease(fabric_id, row.fence) if row else None


def renew(tx: Tx, lease: Lease, seconds: float) -> bool:
    """Extend the fabric lease to `seconds` from now. Returns False if it was lost."""
    return bool(tx.run(_RENEW, **lease.held, seconds=seconds))


def release(tx: Tx, lease: Lease) -> None:
    tx.run(_RELEASE, **lease.held)


def release_all(tx: Tx) -> None:
    tx.run(fabric_leases.update().values(_RELEASED))


def worker_start(tx: Tx, fabric_id: str) -> WorkerStart | None:
    """Load the fabric and its driver's state. Returns None if the fabric was removed."""
    row = tx.first(_START, id=fabric_id)
    return WorkerStart(FABRIC.record(row[3:]), row[0], row[1], row[2]) if row else None


def adopted_machines(tx: Tx, fabric_id: str) -> dict[str, str | None]:
    """The machines that admins have adopted on a fabric, by the ref of their host."""
    query = sa.select(hosts.c.ref, nodes.c.machine).join(nodes, nodes.c.host_id == hosts.c.id)
    rows = tx.all(query.where(nodes.c.fabric_id == fabric_id, nodes.c.adopted))
    return {row.ref: row.machine for row in rows}


def save_driver_state(tx: Tx, lease: Lease, state: Mapping[str, Any]) -> bool:
    """Store the driver's state. Returns False, storing nothing, if the fabric lease was lost."""
    return bool(tx.run(_SAVE_DRIVER_STATE, **lease.held, state=state))
