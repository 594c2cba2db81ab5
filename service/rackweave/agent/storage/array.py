"""The storage host's side: its drives, and the volumes that it serves from them."""

import time
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Literal

from rackweave.agent.storage import target
from rackweave.agent.storage.drive import GRACE_SECONDS, Drive
from rackweave.agent.storage.records import Records
from rackweave.agent.storage.volume import Volume
from rackweave.agent.storage.workers import Worker, wait_for
from rackweave.domain.volumes.storage_orders import (
    ArrayOrder,
    DriveOrder,
    DriveStatus,
    Portal,
    VolumeOrder,
    VolumeStatus,
)

Gone = Literal["gone"]


class Array:
    def __init__(self, records: Records) -> None:
        self._records = records
        self._id: str | None = None
        self._drives: dict[str, tuple[Drive, Worker[DriveStatus | Gone]]] = {}
        self._volumes: dict[str, tuple[Volume, Worker[VolumeStatus | Gone]]] = {}
        self._listen_by = 0.0

    def converge(
        self, order: ArrayOrder | None, portals: Sequence[Portal]
    ) -> tuple[list[DriveStatus], list[VolumeStatus]]:
        order = order or ArrayOrder(id="", drives=[], volumes=[])
        if order.id != self._id:
            self._id, self._drives = order.id, {}
            self._listen_by = time.monotonic() + GRACE_SECONDS + 15
        self._converge_drives(order)
        self._converge_volumes(order, portals)
        drives = [self._drive_status(each) for each in order.drives]
        volumes = [self._volume_status(each) for each in order.volumes]
        return [each for each in drives if each], [each for each in volumes if each]

    def _converge_drives(self, order: ArrayOrder) -> None:
        self._drives = {
            each.id: self._drives.get(each.id) or (Drive(order.id, each.id), Worker(each.name))
            for each in order.drives
        }
        for each in order.drives:
            drive, worker = self._drives[each.id]
            worker.start(each, partial(_drive_pass, drive, each))
        wait_for(worker for _, worker in self._drives.values())

    def _converge_volumes(self, order: ArrayOrder, portals: Sequence[Portal]) -> None:
        ordered = {each.id: each for each in order.volumes}
        recorded = {key: record["nqn"] for key, record in self._records.all().items()}
        known = recorded | {each.id: each.nqn for each in order.volumes}
        self._volumes = {key: v for key, v in self._volumes.items() if key in known or v[1].is_busy}
        for key in known.keys() - self._volumes.keys():
            self._volumes[key] = Volume(key, known[key]), Worker(f"volume {key}")
        drives = {each.id: self._drives[each.id][0] for each in order.drives if not each.leaving}
        # A newer client gives up for good if it is answered "no such subsystem". So after a reboot
        # we do not listen until we have tried to bring up every volume.
        may_listen = (
            all(self._volumes[each.id][0].was_attempted for each in order.volumes if each.created)
            or target.is_listening()
            or time.monotonic() > self._listen_by
        )
        where = portals if may_listen else None
        for key in known:
            volume, worker = self._volumes[key]
            if each := ordered.get(key):
                worker.start(each, partial(self._volume_pass, volume, each, drives, where))
            else:
                worker.start(None, partial(self._retire, volume, key))
        wait_for(worker for _, worker in self._volumes.values())

    def _volume_pass(
        self,
        volume: Volume,
        order: VolumeOrder,
        drives: Mapping[str, Drive],
        portals: Sequence[Portal] | None,
    ) -> VolumeStatus | Gone:
        self._records.add(order.id, nqn=order.nqn)
        if order.destroy:
            return volume.destroy(order, drives) or "gone"
        return volume.converge(order, drives, portals)

    def _retire(self, volume: Volume, key: str) -> Gone:
        volume.retire()
        self._records.drop(key)
        return "gone"

    def _drive_status(self, order: DriveOrder) -> DriveStatus | None:
        status, problem = self._drives[order.id][1].outcome()
        if status is None:
            return DriveStatus(id=order.id, joined=order.joined, problem=problem)
        return None if status == "gone" else status

    def _volume_status(self, order: VolumeOrder) -> VolumeStatus | None:
        volume, worker = self._volumes[order.id]
        status, problem = worker.outcome()
        if status == "gone":
            return None
        status = status or VolumeStatus(
            id=order.id, size_bytes=volume.size, in_sync=volume.in_sync, problem=problem
        )
        # Report this whatever else is wrong, or a lost volume's writer could never be fenced.
        if not order.hosts and volume.cleared_for == order:
            return status.model_copy(update={"served": True})
        return status


def _drive_pass(drive: Drive, order: DriveOrder) -> DriveStatus | Gone:
    return drive.converge(order) or "gone"
