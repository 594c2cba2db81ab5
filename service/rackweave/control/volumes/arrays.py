"""Starting an array, and adding drives to it or giving them back.

An array's composition never rolls back, since its other drives hold data. A new drive that turns
out to be unusable is given up in the same way as one that fails later.
"""

from collections.abc import Collection, Iterable, Sequence

from rackweave import store
from rackweave.control.compositions import intent
from rackweave.control.drives import contents
from rackweave.control.events import events
from rackweave.domain.common.ids import new_id
from rackweave.domain.compositions.shapes import DeviceRequest, Shape
from rackweave.domain.identity.access import STORAGE_PROJECT, Principal
from rackweave.domain.inventory.inventory import FAILED_A_CHECK
from rackweave.domain.volumes.volumes import DriveState
from rackweave.store.records.arrays import ArrayRecord
from rackweave.store.records.identity import ProjectRecord
from rackweave.store.records.inventory import DeviceRecord, FabricRecord, HostRecord
from rackweave.store.transaction import Tx


def start(
    tx: Tx, who: Principal, fabric: FabricRecord, host: HostRecord, drives: Sequence[DeviceRecord]
) -> ArrayRecord:
    """Make a new array on a free host. The caller then adds the `drives` to it."""
    if found := store.projects.named(tx, STORAGE_PROJECT):
        project = found[0]
    else:
        project = ProjectRecord(id=new_id("prj"), name=STORAGE_PROJECT, created_at=tx.now)
        store.projects.save(tx, project)
    key, shape = new_id("arr"), _shape(drive.id for drive in drives)
    composition = intent.new(tx.now, who, f"array-{key[-8:]}", project, shape, serves_volumes=True)
    composition.owner = None  # It serves everybody's volumes, whoever asked for the first.
    composition.add_node(host, fabric)
    array = ArrayRecord(id=key, composition_id=composition.id, fabric_id=fabric.id, host_id=host.id)
    array.composition = composition
    return array


def mark_lost(array: ArrayRecord, drives: Iterable[str | None]) -> None:
    """Mark as lost those of the drives that are unusable now, so that they get no new member."""
    for drive in filter(None, drives):
        if why := array.trouble(drive):
            array.update_drive(drive, lost=why)


def add_drives(tx: Tx, array: ArrayRecord, new: Sequence[DeviceRecord], overwrite: bool) -> None:
    before = set(array.drives)
    for drive in new:
        array.node.claim(drive, array.composition)
        drive.committed, array.devices[drive.id] = True, drive
        array.drives = {**array.drives, drive.id: DriveState(overwrite=overwrite)}
    if new:
        _resize(tx, array, before)


def give_back_unused_drives(tx: Tx, array: ArrayRecord) -> None:
    """Tell the host to let go of each drive with no member, and free each one once it has."""
    for key, state in array.drives.items():
        if not array.volumes_on(key):
            host_never_had_it = array.identity(key) is None
            let_go = state.let_go or host_never_had_it or array.composition.ignore_agent
            array.update_drive(key, leaving=True, let_go=let_go)
    gone = [key for key, state in array.drives.items() if state.let_go]
    all_leave = all(state.leaving for state in array.drives.values())
    # Each change costs a reprogram of the fabric, so the last drives go back together.
    if gone and (len(gone) == len(array.drives) or not all_leave):
        _remove_drives(tx, array, gone)


def _remove_drives(tx: Tx, array: ArrayRecord, gone: Collection[str]) -> None:
    """Remove drives from the array and give them back. The host goes back with the last one."""
    for key in gone:
        state, drive = array.drives[key], array.devices[key]
        if why := state.lost or state.unusable or (not state.joined and drive.fault):
            # The drive may be sound after all, and hold data from which a volume can be recovered.
            contents.hold(tx, None, drive, "an array gave it up unerased")
            drive.in_service, drive.note = False, f"{FAILED_A_CHECK}: it {why}"
            events.record(tx, None, "device.updated", drive, f"taken out of service; {why}")
        drive.wanted = drive.committed = False
    array.drives = {key: state for key, state in array.drives.items() if key not in gone}
    if array.drives:
        _resize(tx, array, {*array.drives, *gone})
    else:
        intent.release(tx, array.composition)


def _resize(tx: Tx, array: ArrayRecord, before: Collection[str]) -> None:
    composition = array.composition
    composition.shape = composition.committed_shape = _shape(array.drives)
    composition.tentative, composition.reason = False, None
    intent.begin_change(tx.now, composition)
    intent.record_request(tx, None, "composition.resize_requested", composition, before)
    # Save the claims now, or the search for the next volume's spare would find these drives free.
    store.compositions.save(tx, composition)


def _shape(drives: Iterable[str]) -> Shape:
    lines = [DeviceRequest(device=key) for key in drives]
    return Shape(devices=lines, p2p=None, mix_gpu_models=False)
