"""A host's storage on a simulated fabric. It carries out orders at once, and stores no data."""

import hashlib

from rackweave.domain.volumes.storage_orders import (
    DriveStatus,
    Filling,
    MountStatus,
    Portal,
    StorageOrders,
    StorageReport,
    Transport,
    VolumeStatus,
)

_NO_FILES = Filling(files=0, bytes=0, sha256=hashlib.sha256().hexdigest())


class SimulatedStorage:
    def __init__(self, host: str, has_rdma: bool) -> None:
        transports = [Transport.RDMA, Transport.TCP] if has_rdma else [Transport.TCP]
        self._portals = [Portal(transport=t, address=host, port=4420) for t in transports]

    def converge(self, orders: StorageOrders) -> StorageReport:
        drives, volumes = (orders.array.drives, orders.array.volumes) if orders.array else ([], [])
        ours = [portal.transport for portal in self._portals]
        return StorageReport(
            orders_id=orders.id,
            portals=self._portals,
            drives=[DriveStatus(id=drive.id, joined=True) for drive in drives if not drive.leaving],
            volumes=[
                VolumeStatus(
                    id=volume.id,
                    size_bytes=volume.size_bytes,
                    served=True,
                    in_sync=[member for member in volume.members if member],
                )
                for volume in volumes
                if not volume.destroy
            ],
            mounts=[
                MountStatus(
                    id=mount.id,
                    mounted=True,
                    transport=next(t for t in ours if any(p.transport is t for p in mount.portals)),
                    filling=_NO_FILES if mount.fill_from else None,
                )
                for mount in orders.mounts
            ],
        )
