"""Finding the GPUs that are to be checked, and what earlier checks measured."""

from collections.abc import Collection
from datetime import datetime

import sqlalchemy as sa

from rackweave.domain.checks.checks import PastRates
from rackweave.domain.inventory.inventory import DeviceKind
from rackweave.store.queries.common import where
from rackweave.store.queries.inventory.devices import DEVICE, DEVICES
from rackweave.store.queries.inventory.states import IS_FREE
from rackweave.store.records.inventory import DeviceRecord
from rackweave.store.tables import devices, fabrics
from rackweave.store.transaction import Tx

_MOST_SIBLINGS = 32
_IS_PENDING = devices.c.pending_check.is_not(None)
_WANTING = sa.union_all(
    sa.select(devices.c.fabric_id).where(_IS_PENDING),
    sa.select(fabrics.c.id).where(fabrics.c.check_interval_seconds > 0),
)
_ANY_WANTED = sa.select(_WANTING.exists())


def any_wanted(tx: Tx) -> bool:
    return bool(tx.one(_ANY_WANTED)[0])


def fabrics_wanting(tx: Tx) -> list[str]:
    """The ids of the fabrics that have a pending check, or that are checked at intervals."""
    return sorted(set(tx.scalars(_WANTING)))


def pending(tx: Tx, fabric_id: str | None = None) -> list[DeviceRecord]:
    found = DEVICE.all(tx, where(DEVICES.where(_IS_PENDING), (devices.c.fabric_id, fabric_id)))
    return sorted(found, key=lambda device: device.id)


def not_checked_since(tx: Tx, fabric_id: str, time: datetime) -> list[DeviceRecord]:
    """The free GPUs that the server has not checked since then, longest ago first."""
    checked_at = devices.c.server_checked_at
    query = DEVICES.where(
        devices.c.fabric_id == fabric_id,
        devices.c.kind == DeviceKind.GPU,
        IS_FREE,
        ~_IS_PENDING,
        checked_at.is_(None) | (checked_at < time),
    )
    return DEVICE.all(tx, query.order_by(checked_at.nulls_first(), devices.c.id))


def count_suspects(tx: Tx, project_id: str) -> int:
    query = sa.select(sa.func.count()).where(devices.c.suspected_by == project_id)
    return int(tx.one(query)[0])


def latest_rates(tx: Tx, model: str, besides: Collection[str]) -> list[PastRates]:
    """From each of some other GPUs of this model, the rates of the last check that it passed."""
    history = devices.c.check_history
    query = sa.select(history).where(
        devices.c.model == model, history.is_not(None), devices.c.id.not_in(besides)
    )
    return [each.rates[-1] for each in tx.scalars(query.limit(_MOST_SIBLINGS))]
