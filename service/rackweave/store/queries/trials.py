"""Loading and saving trials. Writers must hold the fabric's lock."""

import sqlalchemy as sa

from rackweave.domain.common.pages import PageRequest
from rackweave.store.queries.common import Mapper, where
from rackweave.store.queries.inventory.devices import DEVICE, DEVICES
from rackweave.store.records.inventory import DeviceRecord
from rackweave.store.records.trials import TrialRecord
from rackweave.store.tables import devices, fabrics, trials
from rackweave.store.transaction import Tx

_TRIAL = Mapper(TrialRecord, trials, fabric=fabrics.c.name, fabric_is_paused=fabrics.c.paused)
_TRIALS = _TRIAL.select().select_from(trials.join(fabrics))
_UNDER_WAY = _TRIALS.where(trials.c.due_at.is_not(None))
_ON_FABRIC = _UNDER_WAY.where(trials.c.fabric_id == sa.bindparam("fabric_id"))
_ON_HOST = _UNDER_WAY.where(trials.c.host_id == sa.bindparam("host_id"))


def find(tx: Tx, trial_id: str) -> TrialRecord | None:
    return _TRIAL.first(tx, _TRIALS.where(trials.c.id == trial_id))


def under_way(tx: Tx, fabric_id: str) -> TrialRecord | None:
    return _TRIAL.first(tx, _ON_FABRIC, fabric_id=fabric_id)


def on_host(tx: Tx, host_id: str) -> TrialRecord | None:
    return _TRIAL.first(tx, _ON_HOST, host_id=host_id)


def page(
    tx: Tx, request: PageRequest, fabric_id: str | None
) -> tuple[list[TrialRecord], str | None]:
    return _TRIAL.page(tx, where(_TRIALS, (trials.c.fabric_id, fabric_id)), request)


def devices_of(tx: Tx, trial: TrialRecord) -> list[DeviceRecord]:
    its_own = (devices.c.fabric_id == trial.fabric_id, devices.c.trial_id == trial.id)
    return DEVICE.all(tx, DEVICES.where(*its_own).order_by(devices.c.id + ""))


def save(tx: Tx, trial: TrialRecord) -> None:
    if trial.due_at and trial.due_at <= tx.now and trial.has_changed("due_at"):
        tx.fabrics_with_work.add(trial.fabric_id)
    tx.announce(trial.id)
    _TRIAL.save(tx, trial)
