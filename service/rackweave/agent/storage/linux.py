"""The real back end: device-mapper, md and the kernel's NVMe over Fabrics."""

from collections.abc import Callable
from pathlib import Path

from rackweave.agent.jobs import Policy
from rackweave.agent.storage.array import Array
from rackweave.agent.storage.mounts import Mounts
from rackweave.agent.storage.notes import Notes
from rackweave.domain.storage_orders import (
    MountStatus,
    Portal,
    StorageOrders,
    StorageReport,
    VolumeStatus,
)


class LinuxStorage:
    """A `StorageBackend`. With empty orders and no notes it reads two folders, and that is all."""

    def __init__(self, notes: Path, policy: Policy, portals: Callable[[], list[Portal]]) -> None:
        self._portals = portals
        self._volume_notes, self._mount_notes = Notes(notes / "volumes"), Notes(notes / "mounts")
        self._array = Array(self._volume_notes)
        self._mounts = Mounts(self._mount_notes, policy)

    def survey(self) -> StorageReport:
        """What the host has, with nothing done about it. A restored server may not know of it."""
        return StorageReport(
            portals=self._portals(),
            volumes=[VolumeStatus(id=key) for key in self._volume_notes.all()],
            mounts=[MountStatus(id=key) for key in self._mount_notes.all()],
        )

    def converge(self, orders: StorageOrders) -> StorageReport:
        portals = self._portals()
        drives, volumes = self._array.converge(orders.array, portals)
        return StorageReport(
            orders_id=orders.id,
            portals=portals,
            drives=drives,
            volumes=volumes,
            mounts=self._mounts.converge(orders),
        )
