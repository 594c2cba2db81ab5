"""Queries on drives that are built in, held, kept or being erased."""

from datetime import UTC, datetime
from operator import attrgetter
from typing import NamedTuple

import sqlalchemy as sa

from rackweave.domain.inventory.inventory import DeviceKind
from rackweave.domain.states import DeviceState
from rackweave.store.queries.inventory.devices import DEVICE, DEVICES
from rackweave.store.queries.inventory.devices import get as get_device
from rackweave.store.queries.inventory.fabrics import lock as lock_fabric
from rackweave.store.queries.inventory.hosts import get as get_host
from rackweave.store.queries.inventory.states import constant
from rackweave.store.records.compositions import CompositionSummary
from rackweave.store.records.inventory import DeviceRecord, FabricRecord, HostRecord
from rackweave.store.tables import devices, events, fabrics, holdings
from rackweave.store.transaction import Tx

_BUILT_IN = DEVICES.where(
    devices.c.attached_host_id == sa.bindparam("host_id"), devices.c.built_in, devices.c.stores_data
)


class LockedDrive(NamedTuple):
    fabric: FabricRecord
    drive: DeviceRecord
    host: HostRecord | None
    """The host that the drive is built into, if any."""


def lock(tx: Tx, found: DeviceRecord) -> LockedDrive:
    """Lock a drive's fabric, and load the drive again."""
    fabric = lock_fabric(tx, found.fabric_id)
    drive = get_device(tx, found.id)
    host_id = drive.attached_host_id if drive.built_in else None
    return LockedDrive(fabric, drive, get_host(tx, host_id) if host_id else None)


def built_into(tx: Tx, host_id: str) -> list[DeviceRecord]:
    return sorted(DEVICE.all(tx, _BUILT_IN, host_id=host_id), key=attrgetter("id"))


def kept_for(tx: Tx, project_id: str) -> list[DeviceRecord]:
    is_kept = devices.c.state == constant(DeviceState.KEPT)
    return DEVICE.all(tx, DEVICES.where(is_kept, devices.c.kept_project_id == project_id))


def past_their_grace(tx: Tx) -> list[str]:
    """The ids of the kept drives whose grace period has ended, except on paused fabrics."""
    query = sa.select(devices.c.id).join(fabrics)
    return tx.scalars(query.where(devices.c.kept_until <= tx.now, ~fabrics.c.paused))


def due_a_warning(tx: Tx) -> list[str]:
    """The ids of the kept drives whose erase is to be warned of, except on paused fabrics."""
    is_kept = devices.c.kept_until.is_not(None), devices.c.state == constant(DeviceState.KEPT)
    query = sa.select(devices.c.id).join(fabrics).where(*is_kept, ~fabrics.c.paused)
    return tx.scalars(query.where(devices.c.erase_warning_at <= tx.now))


def being_erased_since(tx: Tx, before: datetime) -> list[str]:
    is_cleaning = devices.c.state == constant(DeviceState.CLEANING)
    return tx.scalars(sa.select(devices.c.id).where(is_cleaning, devices.c.erase_began_at < before))


def count_in_state(tx: Tx, fabric_id: str, kind: DeviceKind, state: DeviceState) -> int:
    there = (devices.c.kind == kind, devices.c.fabric_id == fabric_id)
    return int(tx.one(sa.select(sa.func.count()).where(devices.c.state == state, *there))[0])


def given_up_by(tx: Tx, composition: CompositionSummary) -> dict[str, datetime]:
    """The ids of the drives that a composition has given up, and when it last got each."""
    # The times let the database use its index, which is on `ended`.
    life = composition.created_at.timestamp(), (composition.ended_at or tx.now).timestamp()
    query = sa.select(holdings.c.device_id, sa.func.max(holdings.c.began)).where(
        holdings.c.ended.between(*life),
        holdings.c.composition_id == composition.id,
        holdings.c.kind == DeviceKind.NVME.value,
    )
    rows = tx.all(query.group_by(holdings.c.device_id))
    return {key: datetime.fromtimestamp(began, UTC) for key, began in rows}


def first_erase(tx: Tx, device_id: str, after: datetime) -> datetime | None:
    # Adding "" keeps SQLite to the index on the subject, which has few events.
    erases = events.c.subject_id == device_id, events.c.action + "" == "device.erased"
    query = sa.select(events.c.time).where(*erases, events.c.time > after)
    return next(iter(tx.scalars(query.order_by(events.c.id).limit(1))), None)
