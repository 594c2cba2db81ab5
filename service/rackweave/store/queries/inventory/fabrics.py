"""Loading and saving fabrics and their switches."""

from collections.abc import Collection, Mapping
from typing import Any

import sqlalchemy as sa

from rackweave.domain.common.pages import PageRequest
from rackweave.domain.inventory.inventory import Switch, SwitchPage
from rackweave.store import tables
from rackweave.store.queries import paging
from rackweave.store.queries.common import Mapper, among, by_reference, where
from rackweave.store.queries.inventory.states import IS_PRESENT
from rackweave.store.queries.scheduling import free_counts
from rackweave.store.records.inventory import FabricRecord, SwitchRecord
from rackweave.store.tables import devices, driver_states, fabric_leases, fabrics, switches
from rackweave.store.transaction import Tx

FABRIC = Mapper(FabricRecord, fabrics)
SWITCH = Mapper(SwitchRecord, switches)
_FABRICS = FABRIC.select()
# Lock fabrics in id order, so that two transactions that lock several cannot deadlock.
LOCKING = _FABRICS.order_by(fabrics.c.id).with_for_update(key_share=True)
LOCK = LOCKING.where(among(fabrics.c.id, "ids"))
_SWITCHES = SWITCH.select().order_by(switches.c.id)
SWITCHES_OF_FABRIC = _SWITCHES.where(switches.c.fabric_id == sa.bindparam("fabric_id"))

delete = FABRIC.delete


def get(tx: Tx, fabric_id: str) -> FabricRecord:
    return FABRIC.one(tx, by_reference(_FABRICS, fabrics, True), reference=fabric_id)


def lock(tx: Tx, fabric_id: str) -> FabricRecord:
    """Lock and load a fabric. This lock guards changes to its hosts, devices and claims."""
    return FABRIC.one(tx, LOCK, ids=[fabric_id])


def lock_all(tx: Tx, fabric_ids: Collection[str]) -> list[FabricRecord]:
    return FABRIC.all(tx, LOCK, ids=list(fabric_ids))


def named(tx: Tx, reference: str) -> list[FabricRecord]:
    return FABRIC.named(tx, _FABRICS, reference)


def at_address(tx: Tx, address: str) -> FabricRecord | None:
    return FABRIC.first(tx, _FABRICS.where(fabrics.c.address == address))


def everything(tx: Tx) -> list[FabricRecord]:
    return FABRIC.all(tx, _FABRICS.order_by(fabrics.c.id))


def page(
    tx: Tx, request: PageRequest, name_contains: str | None = None
) -> tuple[list[FabricRecord], str | None]:
    query = _FABRICS
    if name_contains is not None:
        query = query.where(fabrics.c.name.icontains(name_contains, autoescape=True))
    return FABRIC.page(tx, query, request)


def any_unreachable(tx: Tx) -> bool:
    return bool(tx.first(sa.select(fabrics.c.id).where(fabrics.c.error.is_not(None)).limit(1)))


def all_paused(tx: Tx, fabric_id: str | None) -> bool:
    """Whether this fabric is paused. With None, whether there are fabrics and all of them are."""
    query = where(sa.select(fabrics.c.paused).distinct(), (fabrics.c.id, fabric_id))
    return tx.scalars(query) == [True]


def add(tx: Tx, fabric: FabricRecord, driver_state: Mapping[str, Any]) -> None:
    FABRIC.save(tx, fabric)
    tx.run(fabric_leases.insert(), fabric_id=fabric.id, fence=0, expires_at=0)
    tx.run(driver_states.insert(), fabric_id=fabric.id, state=driver_state)
    tx.run(tables.free_counts.insert(), fabric_id=fabric.id)


def save(tx: Tx, fabric: FabricRecord) -> None:
    """Save a fabric, which the caller has locked."""
    was_paused_or_resumed = fabric.has_changed("paused")
    if fabric.has_changed("revision"):
        tx.fabrics_with_work.add(fabric.id)
    FABRIC.save(tx, fabric)
    if was_paused_or_resumed:
        free_counts.refresh(tx, [fabric.id])


def switches_of(tx: Tx, fabric_id: str) -> list[SwitchRecord]:
    return SWITCH.all(tx, SWITCHES_OF_FABRIC, fabric_id=fabric_id)


def switch_page(tx: Tx, request: PageRequest, fabric_id: str | None) -> SwitchPage:
    inside = (devices.c.fabric_id == switches.c.fabric_id) & (devices.c.switch == switches.c.name)
    count = sa.select(sa.func.count()).where(inside, IS_PRESENT).label("device_count")
    query = sa.select(switches, fabrics.c.name.label("fabric"), count).join(fabrics)
    query = where(query, (switches.c.fabric_id, fabric_id))
    rows, cursor = paging.page(tx, query, switches.c.id, request)
    return SwitchPage(items=[Switch.model_validate(row) for row in rows], next_cursor=cursor)
