"""One pass over an array: repair its volumes, give back unused drives, and update all states."""

from rackweave import store
from rackweave.control.compositions import completion
from rackweave.control.events import events
from rackweave.control.volumes import allocation, arrays, mounting, states
from rackweave.domain.identity.access import Principal
from rackweave.domain.states import VolumeState
from rackweave.store.outbox import STORAGE
from rackweave.store.records.arrays import ArrayRecord
from rackweave.store.records.volumes import VolumeRecord
from rackweave.store.transaction import Tx


def submit(tx: Tx, who: Principal, volume: VolumeRecord, action: str, message: str) -> None:
    """Save a change that a user has asked of a volume, record it, and begin to carry it out."""
    assert volume.array_id is not None
    store.volumes.save(tx, volume)
    events.record(tx, who, f"volume.{action}", volume, message)
    advance(tx, volume.array_id)
    tx.announce(STORAGE)


def advance(tx: Tx, array_id: str) -> ArrayRecord | None:
    """Make a pass over an array, and return it unless it has ended. The caller locks admission."""
    if (array := store.arrays.load_for_update(tx, array_id)) is None:
        return None
    if array.composition.ended_at is not None:
        end(tx, None, array)
        return None
    if array.node.fabric_is_paused:
        return array
    for volume in array.volumes:
        while _take_step(tx, array, volume):
            pass
    if not array.is_ending:
        arrays.give_back_unused_drives(tx, array)
    for volume in (volume for volume in array.volumes if volume.array_id):
        for each in volume.live_attachments:
            if not (each.mounts or each.state.leaving or each.composition_is_ending):
                mounting.add_mounts(volume, each, store.compositions.load(tx, each.composition_id))
        mounting.update(tx, volume, *volume.live_attachments)
        states.update(tx, array, volume)
        if volume.has_changed("state"):  # The attachments' states also depend on the volume's.
            mounting.update(tx, volume, *volume.live_attachments)
    save(tx, array)
    tx.announce(array.host_id)
    return array


def end(tx: Tx, who: Principal | None, array: ArrayRecord) -> None:
    """End an array and its volumes in the records, without touching any host."""
    for volume in array.volumes:
        mounting.detach_all(tx, volume)
        states.end(tx, who, volume)
    save(tx, array)
    store.arrays.delete(tx, array)


def save(tx: Tx, array: ArrayRecord) -> None:
    """Save an array, and update the compositions that wait for its volumes or depend on them."""
    attachments = (each for volume in array.volumes for each in volume.attachments)
    affected = {each.composition_id for each in attachments if each.has_changed("state", "reason")}
    store.arrays.save(tx, array)
    for key in sorted(affected):
        composition = store.compositions.load_for_update(tx, key)
        for node in composition.nodes:
            node.make_due(tx.now)
        completion.reassess(tx, composition)
        store.compositions.save(tx, composition)


def _take_step(tx: Tx, array: ArrayRecord, volume: VolumeRecord) -> bool:
    """Move a volume toward being made, repaired or deleted. True if another step may follow."""
    if volume.array_id is None or volume.destroyed:
        return False
    if volume.state is VolumeState.DELETING:
        volume.destroyed = not volume.ordered  # Then its host has nothing to destroy.
        return False
    broken = {
        key: f"{array.devices[key].name} {why}"
        for key in volume.members
        if key and (why := array.trouble(key))
    }
    first_problem = next(iter(broken.values()), None)
    if not volume.ordered:
        if first_problem:
            _choose_other_drives(tx, array, volume, first_problem)
            return True
        volume.ordered = all(key and array.drives[key].joined for key in volume.members)
        return False
    if not volume.created:
        volume.failure = volume.failure or first_problem
        return False
    # If too many are lost, keep them all: each may hold the only copy of some data, and come back.
    if not states.survives(array, volume):
        return False
    if lost := [key for key in states.lost_members(array, volume) if key in broken]:
        arrays.mark_lost(array, lost)
        volume.members = [None if key in lost else key for key in volume.members]
        why = "; ".join(problem for key, problem in broken.items() if key in lost)
        events.record(tx, None, "volume.member_lost", volume, why, [array.devices[k] for k in lost])
        states.update(tx, array, volume)
        return True
    return None in volume.members and _take_spare(tx, array, volume)


def _take_spare(tx: Tx, array: ArrayRecord, volume: VolumeRecord) -> bool:
    # The host may be at its device limit, so it first lets go of the drive that it has lost.
    if any(state.leaving or not array.volumes_on(key) for key, state in array.drives.items()):
        return False
    if (spare := allocation.find_spare(tx, array, volume)) is None:
        return False
    if spare.id not in array.drives:
        arrays.add_drives(tx, array, [spare], overwrite=False)
    members = list(volume.members)
    members[members.index(None)] = spare.id
    volume.members = members
    events.record(tx, None, "volume.rebuilding", volume, f"onto {spare.name}", [spare])
    return True


def _choose_other_drives(tx: Tx, array: ArrayRecord, volume: VolumeRecord, why: str) -> None:
    """Lay a volume out again, because a drive proved unusable before anything was written."""
    volume.members = []
    request = allocation.Request(volume.protection, volume.size_bytes, volume.width)
    if layout := allocation.candidate_for(tx, array).lay_out(request):
        arrays.add_drives(tx, array, layout.new_drives, volume.overwrite)
        volume.members, volume.member_bytes = layout.members, layout.member_bytes
        unusable = events.named_in(why, array.node.devices)
        events.record(tx, None, "volume.held_up", volume, f"{why}; taking other drives", unusable)
    else:
        states.fail(tx, volume, f"{why}, and there are too few other drives")
