"""Loading and saving maintenance windows. Writers must hold the admission lock."""

from collections.abc import Collection
from datetime import datetime

import sqlalchemy as sa

from rackweave.domain.common.pages import PageRequest
from rackweave.store.queries.common import Mapper, among, where
from rackweave.store.records.reservations import WindowRecord
from rackweave.store.tables import devices, fabrics, hosts, switches
from rackweave.store.tables import maintenance_windows as windows
from rackweave.store.transaction import Tx

_WINDOW = Mapper(WindowRecord, windows, fabric=fabrics.c.name, host=hosts.c.name)
_WINDOWS = _WINDOW.select().select_from(
    windows.join(fabrics).outerjoin(hosts, hosts.c.id == windows.c.host_id)
)
_ENDING_AFTER = _WINDOWS.where(
    among(windows.c.fabric_id, "fabric_ids"), windows.c.ends_at > sa.bindparam("after")
).order_by(windows.c.starts_at, windows.c.id)
_FABRIC_ID = sa.bindparam("fabric_id", type_=sa.Text)
_PARENTS = sa.select(switches.c.name, switches.c.parent).where(switches.c.fabric_id == _FABRIC_ID)
_PLACES = sa.union_all(
    *(sa.select(t.c.id, t.c.switch).where(t.c.fabric_id == _FABRIC_ID) for t in (hosts, devices))
)

save = _WINDOW.save
delete = _WINDOW.delete


def find(tx: Tx, window_id: str) -> WindowRecord | None:
    return _WINDOW.first(tx, _WINDOWS.where(windows.c.id == window_id))


def ending_after(tx: Tx, fabric_ids: Collection[str], moment: datetime) -> list[WindowRecord]:
    return _WINDOW.all(tx, _ENDING_AFTER, fabric_ids=list(fabric_ids), after=moment)


def page(
    tx: Tx, request: PageRequest, fabric_id: str | None
) -> tuple[list[WindowRecord], str | None]:
    """A page of the windows that have not ended."""
    query = where(_WINDOWS, (windows.c.fabric_id, fabric_id))
    return _WINDOW.page(tx, query.where(windows.c.ends_at > tx.now), request)


def count_not_ended(tx: Tx) -> int:
    return int(tx.one(sa.select(sa.func.count()).where(windows.c.ends_at > tx.now))[0])


def delete_ended_before(tx: Tx, moment: datetime) -> None:
    tx.run(windows.delete().where(windows.c.ends_at < moment))


def switches_above(tx: Tx, fabric_id: str) -> dict[str, set[str]]:
    """For the id of each of a fabric's hosts and devices, the names of the switches above it."""
    parents = {row.name: row.parent for row in tx.all(_PARENTS, fabric_id=fabric_id)}
    found: dict[str, set[str]] = {}
    for key, switch in tx.all(_PLACES, fabric_id=fabric_id):
        above = found[key] = set()
        while switch is not None and switch not in above:
            above.add(switch)
            switch = parents.get(switch)
    return found
