"""Volumes, attachments and arrays as the API shows them."""

from rackweave import store
from rackweave.control.volumes import allocation
from rackweave.domain.states import VolumeState
from rackweave.domain.volumes.storage_orders import MOUNT_ROOT, Protection
from rackweave.domain.volumes.volumes import GIB, Array, ArrayDrive, Attachment, Volume
from rackweave.placement import striping
from rackweave.store.records.arrays import ArrayRecord
from rackweave.store.records.volumes import AttachmentRecord, VolumeRecord
from rackweave.store.transaction import Tx


def attachment_view(attachment: AttachmentRecord) -> Attachment:
    derived = {"path": f"{MOUNT_ROOT}/{attachment.volume}", "fill": attachment.fill}
    return Attachment.model_validate(vars(attachment) | derived)


def volume_view(tx: Tx, volume: VolumeRecord) -> Volume:
    drives = store.devices.by_ids(tx, list(filter(None, volume.members)))
    names = {drive.id: drive.name for drive in drives}
    derived = {
        "reason": "; ".join(filter(None, (volume.reason, _holdup(tx, volume)))) or None,
        "size_gib": volume.size_bytes / GIB,
        "drives": [key and names.get(key) for key in volume.members],
        "gib_per_drive": volume.member_bytes / GIB,
        "attachments": list(map(attachment_view, volume.live_attachments)),
    }
    return Volume.model_validate(vars(volume) | derived)


def _holdup(tx: Tx, volume: VolumeRecord) -> str | None:
    """What is wrong with the storage host. This changes with time alone, so it is not stored."""
    if volume.host_id and not volume.simulated:
        if volume.agent_expires_at is None or volume.agent_expires_at <= tx.now:
            return f"the agent on {volume.host} is silent, so this may be out of date"
        if volume.host_never_polled:
            return f"the agent on {volume.host} has not asked for storage orders; it may be too old"
    waits = volume.state is not VolumeState.READY and volume.host_holdup
    return f"{volume.host}: {volume.host_holdup}" if waits else None


def array_view(array: ArrayRecord) -> Array:
    free = allocation.free_bytes(array)
    return Array(
        id=array.id,
        fabric=array.node.fabric_name,
        host=array.node.host.name,
        drives=[
            ArrayDrive(
                **vars(array.devices[key]),
                free_gib=max(free.get(key, 0), 0) / GIB,
                problem=array.trouble(key) or state.problem,
            )
            for key, state in array.drives.items()
        ],
        largest_gib={kind: striping.largest(kind, free) / GIB for kind in Protection},
    )
