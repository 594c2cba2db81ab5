"""Building a host's storage orders: the array that it is to serve, and what it is to mount."""

import hashlib
from collections.abc import Sequence
from uuid import NAMESPACE_OID, uuid5

from rackweave.domain.identity.access import DEFAULT_PROJECT
from rackweave.domain.states import AttachmentState, VolumeState
from rackweave.domain.volumes.storage_orders import (
    ArrayOrder,
    DriveOrder,
    MountOrder,
    StorageOrders,
    VolumeOrder,
)
from rackweave.domain.volumes.volumes import Access
from rackweave.store.records.arrays import ArrayRecord
from rackweave.store.records.volumes import MountRecord, VolumeRecord

# Hosts store the NVMe qualified names that begin with this, so it must never change.
_NQN = "nqn.2026-01.org.rackweave"


def build(array: ArrayRecord | None, mounts: Sequence[MountRecord]) -> StorageOrders:
    granted = [mount for mount in mounts if mount.granted]
    orders = StorageOrders(
        id="",
        array=None if array is None else _array(array),
        mounts=[_mount(mount) for mount in granted if not mount.attachment.state.leaving],
        # A mount that is being fenced is left out, since only the storage host can confirm that.
        leaving=[m.id for m in granted if m.attachment.state is AttachmentState.DETACHING],
    )
    digest = hashlib.sha256(orders.model_dump_json().encode()).hexdigest()
    return orders.model_copy(update={"id": digest[:32]})


def _array(array: ArrayRecord) -> ArrayOrder:
    drives = [
        DriveOrder(
            id=key,
            name=array.devices[key].name,
            identity=identity,
            joined=state.joined,
            was_blank=array.devices[key].was_blank,
            overwrite=state.overwrite,
            leaving=state.leaving,
        )
        for key, state in array.drives.items()
        if (identity := array.identity(key)) and not state.let_go
    ]
    joined = {drive.id for drive in drives if drive.joined}
    volumes = [_volume(v, joined) for v in array.volumes if v.ordered and not v.destroyed]
    return ArrayOrder(id=array.id, drives=drives, volumes=volumes)


def _volume(volume: VolumeRecord, joined: set[str]) -> VolumeOrder:
    fenced = [each for each in volume.attachments if each.state is AttachmentState.FENCING]
    admitted = [each for each in volume.attachments if each.mounts and each not in fenced]
    return VolumeOrder(
        id=volume.id,
        uuid=volume.uuid,
        nqn=f"{_NQN}:volume:{volume.uuid}",
        protection=volume.protection,
        format=volume.format,
        size_bytes=volume.size_bytes,
        member_bytes=volume.member_bytes,
        members=[member if member in joined else None for member in volume.members],
        created=volume.created,
        writable=any(each.access is Access.READ_WRITE for each in admitted),
        hosts=[_host_nqn(mount) for each in admitted for mount in each.mounts],
        fencing=[mount.id for each in fenced for mount in each.mounts],
        destroy=volume.state is VolumeState.DELETING or volume.failure is not None,
    )


def may_fill(mount: MountRecord) -> bool:
    """Whether the agent may fill the volume. One too old to know projects could leak their data."""
    attachment = mount.attachment
    is_harmless = attachment.project == DEFAULT_PROJECT or attachment.simulated
    return mount.agent_knows_projects or is_harmless


def _mount(mount: MountRecord) -> MountOrder:
    attachment, filling = mount.attachment, mount.attachment.filling
    fill_has_ended = filling and (filling.sha256 or filling.problem)
    return MountOrder(
        id=mount.id,
        name=attachment.volume,
        project=attachment.project,
        project_id=attachment.project_id,
        uuid=attachment.uuid,
        nqn=f"{_NQN}:volume:{attachment.uuid}",
        host_nqn=_host_nqn(mount),
        host_id=str(uuid5(NAMESPACE_OID, mount.id)),
        portals=attachment.portals or [],
        format=attachment.format,
        writable=attachment.access is Access.READ_WRITE,
        fill_from=attachment.fill_from if may_fill(mount) and not fill_has_ended else None,
    )


def _host_nqn(mount: MountRecord) -> str:
    return f"{_NQN}:host:{mount.secret}"
