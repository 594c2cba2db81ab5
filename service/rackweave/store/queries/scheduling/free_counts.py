"""Keeping count of what each fabric has free, so that a search need not read every device.

The functions that save hosts, devices and nodes call `refresh`. Use cases never do.
"""

from collections.abc import Collection, Iterable

import sqlalchemy as sa

from rackweave.domain.inventory.inventory import DeviceKind
from rackweave.store.queries.inventory.states import (
    HOST_IS_FREE,
    HOSTS_AND_NODES,
    IS_FREE,
    constant,
)
from rackweave.store.tables import devices, fabrics, free_counts, hosts
from rackweave.store.transaction import Tx

COLUMNS = ["hosts", *map(str, DeviceKind)]

_FABRIC_ID = sa.bindparam("counted_id", type_=sa.Text)
_FREE_HOSTS = (
    sa.select(sa.func.count())
    .select_from(HOSTS_AND_NODES)
    .where(hosts.c.fabric_id == _FABRIC_ID, HOST_IS_FREE)
    .where(~sa.exists().where(fabrics.c.id == _FABRIC_ID, fabrics.c.paused))
)
_COUNTS = sa.select(
    _FREE_HOSTS.label("hosts"),
    *(sa.func.count().filter(devices.c.kind == constant(k)).label(k.value) for k in DeviceKind),
).where(devices.c.fabric_id == _FABRIC_ID, IS_FREE)
_REFRESH = (
    free_counts.update()
    .where(free_counts.c.fabric_id == _FABRIC_ID)
    .values(dict(_COUNTS.subquery().c.items(), version=free_counts.c.version + 1))
)


def refresh(tx: Tx, fabric_ids: Iterable[str]) -> None:
    """Recompute the free counts. The fabrics must be locked, or a change could be missed."""
    for fabric_id in fabric_ids:
        tx.run(_REFRESH, counted_id=fabric_id)


def versions(tx: Tx, fabric_ids: Collection[str] | None) -> dict[str, int]:
    """The free counts' version for these fabrics, or for all. It goes up with each refresh."""
    query = sa.select(free_counts.c.fabric_id, free_counts.c.version)
    if fabric_ids is not None:
        query = query.where(free_counts.c.fabric_id.in_(fabric_ids))
    return {row.fabric_id: row.version for row in tx.all(query)}


def miscounted(tx: Tx) -> list[str]:
    """The ids of the fabrics whose counts are wrong. The tests check that there are none."""
    kept = tx.all(sa.select(free_counts.c.fabric_id, *(free_counts.c[name] for name in COLUMNS)))
    return [key for key, *counts in kept if counts != list(tx.one(_COUNTS, counted_id=key))]
