"""The real storage back end, built on device-mapper, md and the kernel's NVMe over Fabrics."""

from collections.abc import Callable
from pathlib import Path

from rackweave.agent.jobs.policy import Policy
from rackweave.agent.storage.array import Array
from rackweave.agent.storage.mounts import Mounts
from rackweave.agent.storage.records import Records
from rackweave.domain.volumes.storage_orders import (
    MountStatus,
    Portal,
    StorageOrders,
    StorageReport,
    VolumeStatus,
)


class LinuxStorage:
    """The `StorageBackend` for Linux. With no orders and no records, it only reads two folders."""

    def __init__(self, records: Path, policy: Policy, portals: Callable[[], list[Portal]]) -> None:
        self._portals = portals
        self._volume_records = Records(records / "volumes")
        self._mount_records = Records(records / "mounts")
        self._array = Array(self._volume_records)
        self._mounts = Mounts(self._mount_records, policy)

    def survey(self) -> StorageReport:
        """Report what the host has, changing nothing. A restored server may not know of it all."""
        return StorageReport(
            portals=self._portals(),
            volumes=[VolumeStatus(id=key) for key in self._volume_records.all()],
            mounts=[MountStatus(id=key) for key in self._mount_records.all()],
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
