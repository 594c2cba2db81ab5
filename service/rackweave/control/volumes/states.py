"""Deciding a volume's state, from its drives and from its host's last report."""

from collections.abc import Iterator

from rackweave.control.events import events
from rackweave.control.volumes import mounting
from rackweave.domain.identity.access import Principal
from rackweave.domain.states import VolumeState
from rackweave.domain.volumes.storage_orders import Protection
from rackweave.domain.volumes.volumes import Access
from rackweave.placement.striping import SURVIVES
from rackweave.store.outbox import Outbox
from rackweave.store.records.arrays import ArrayRecord
from rackweave.store.records.volumes import VolumeRecord


def lost_members(array: ArrayRecord, volume: VolumeRecord) -> list[str | None]:
    """The volume's members that are missing or out of sync, going by its host's report."""
    in_sync = volume.reported.in_sync
    return [
        key
        for key in volume.members
        if key is None or key not in in_sync or (array.simulated and array.trouble(key))
    ]


def survives(array: ArrayRecord, volume: VolumeRecord) -> bool:
    if not volume.reported.size_bytes:
        return False
    # Whether mirrors survive several losses depends on which are lost, and only their host knows.
    host_knows = volume.protection is Protection.RAID1 and not array.simulated
    return host_knows or len(lost_members(array, volume)) <= SURVIVES[volume.protection]


def update(outbox: Outbox, array: ArrayRecord, volume: VolumeRecord) -> None:
    if volume.destroyed and volume.failure and volume.state is not VolumeState.DELETING:
        fail(outbox, volume, volume.failure)
    elif volume.destroyed and not _is_giving_back_drives(array, volume):
        end(outbox, None, volume)
    else:
        before, volume.state = volume.state, _state(array, volume)
        reasons = () if volume.state is VolumeState.READY else _reasons(array, volume)
        volume.reason = "; ".join(reasons) or None
        if (state := volume.state) is not before:
            named = events.named_in(message := volume.reason or state, array.node.devices)
            events.record(outbox, None, f"volume.{state}", volume, message, named)


def fail(outbox: Outbox, volume: VolumeRecord, why: str) -> None:
    """Fail a volume of which nothing is left on its host."""
    mounting.detach_all(outbox, volume)
    volume.state, volume.reason, volume.array_id = VolumeState.FAILED, why, None
    events.record(outbox, None, "volume.failed", volume, why)


def end(outbox: Outbox, who: Principal | None, volume: VolumeRecord) -> None:
    volume.state, volume.ended_at, volume.members = VolumeState.DELETED, outbox.now, []
    volume.array_id = volume.reason = None
    events.record(outbox, who, "volume.deleted", volume, "deleted")


def _is_giving_back_drives(array: ArrayRecord, volume: VolumeRecord) -> bool:
    """Whether the array still has a drive that only this destroyed volume was using."""
    return any(key and key in array.devices and not array.volumes_on(key) for key in volume.members)


def _state(array: ArrayRecord, volume: VolumeRecord) -> VolumeState:
    if volume.state is VolumeState.DELETING:
        return VolumeState.DELETING
    if not volume.created:
        return VolumeState.CREATING
    if not survives(array, volume):
        return VolumeState.UNAVAILABLE
    if volume.reported.size_bytes < volume.size_bytes:
        return VolumeState.GROWING
    if volume.sealed and any(a.access is Access.READ_WRITE for a in volume.live_attachments):
        return VolumeState.SEALING
    has_bad_drive = any(key and array.trouble(key) for key in volume.members)
    is_degraded = has_bad_drive or lost_members(array, volume) or volume.reported.problem
    return VolumeState.DEGRADED if is_degraded else VolumeState.READY


def _reasons(array: ArrayRecord, volume: VolumeRecord) -> Iterator[str]:
    status = volume.reported
    if status.problem:
        yield f"{array.node.host_name}: {status.problem}"
    if gaps := volume.members.count(None):
        some = f"{gaps} drives were" if gaps > 1 else "a drive was"
        yield f"{some} lost, and there is no spare yet"
    for key in volume.members:
        if key and key in array.drives and (why := _drive_problem(array, volume, key)):
            yield f"{array.devices[key].name} {why}"
    if status.progress is not None:
        yield f"{status.progress:.0%} done"


def _drive_problem(array: ArrayRecord, volume: VolumeRecord, key: str) -> str | None:
    if why := array.trouble(key) or array.drives[key].problem:
        return why
    if array.devices[key].identities and array.identity(key) is None:
        return "cannot be told from other drives; give it the label host_identity"
    status = volume.reported
    is_served = volume.created and status.size_bytes and volume.state is not VolumeState.DELETING
    return "is being rebuilt" if is_served and key not in status.in_sync else None
