"""What happens to a drive as its grace period ends, or when its erase takes too long."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import timedelta

from rackweave import store
from rackweave.control.drives import erasing, keeping
from rackweave.control.events import events
from rackweave.control.notifications import messages
from rackweave.domain.states import Contents, DeviceState
from rackweave.store.queries.drives import LockedDrive
from rackweave.store.records.inventory import DeviceRecord
from rackweave.store.transaction import Tx

_EXTENSION = timedelta(hours=1)
_LATE = timedelta(minutes=10)


def requested_by_queue(tx: Tx, drives: Sequence[DeviceRecord]) -> set[str]:
    """The ids of the kept drives among these that a queued request is waiting to have again."""
    kept = [drive for drive in drives if drive.state is DeviceState.KEPT]
    requests = [each.placement_request for each in store.queue.waiting(tx)] if kept else []
    return {d.id for d in kept if any(r and keeping.is_kept_for(d, r) for r in requests)}


def restart_grace(tx: Tx, drive: DeviceRecord) -> None:
    """Restart a kept drive's grace period after a pause or an outage. The caller saves it."""
    if drive.kept_project_id and drive.kept_until:
        project = store.projects.get(tx, drive.kept_project_id)
        keeping.keep_from(tx.now, drive, project.drive_grace_seconds)


def warn(tx: Tx, drive_ids: Sequence[str]) -> None:
    """Warn that kept drives will soon be erased, with one message for each owner."""
    tx.lock_admission()
    by_owner = defaultdict(list)
    for drive_id in sorted(drive_ids):
        for _, drive, _ in _lock_if_present(tx, drive_id):
            if _note_warning(tx, drive):
                by_owner[drive.kept_project_id, drive.kept_owner].append(drive)
            store.devices.save(tx, drive)
    for drives in by_owner.values():
        messages.drives_expiring(tx, drives)


def _note_warning(tx: Tx, drive: DeviceRecord) -> bool:
    due, until = drive.erase_warning_at, drive.kept_until
    if drive.state is not DeviceState.KEPT or due is None or until is None or due > tx.now:
        return False
    if tx.now - until > _LATE:
        return False  # `end_grace` starts the grace period again, with a warning of its own.
    if tx.now - due > _LATE:
        until += tx.now - due  # A warning that comes after an outage still leaves the whole time.
    drive.erase_warning_at, drive.kept_until = None, until
    subject = events.InProject(drive.id, drive.name, drive.kept_project_id, drive.kept_owner)
    message = f"its data will be erased at {until:%F %T} UTC, unless it is composed again"
    events.record(tx, None, "device.expiring", subject, message, kept_until=until.isoformat())
    return True


def end_grace(tx: Tx, drive_id: str) -> None:
    tx.lock_admission()
    for fabric, drive, host in _lock_if_present(tx, drive_id):
        if fabric.paused or drive.kept_until is None or drive.kept_until > tx.now:
            return
        if drive.node_id is not None:
            drive.kept_until = None  # It is being composed again. If that fails, it gets a new end.
        elif tx.now - drive.kept_until > _LATE:
            # No server was running, so nobody could ask for it.
            restart_grace(tx, drive)
        elif fabric.error or requested_by_queue(tx, [drive]):
            drive.kept_until = tx.now + _EXTENSION
        elif drive.contents is Contents.USED:
            erasing.begin(tx, drive, fabric.capabilities, host)
        else:
            drive.kept_project_id = drive.kept_until = None
        store.devices.save(tx, drive)


def overdue_erasures(tx: Tx) -> list[str]:
    return store.drives.being_erased_since(tx, tx.now - erasing.LONGEST_ERASE)


def time_out_erasure(tx: Tx, drive_id: str) -> None:
    for _, drive, _ in _lock_if_present(tx, drive_id):
        if drive.erase_began_at and tx.now - drive.erase_began_at > erasing.LONGEST_ERASE:
            erasing.give_up(tx, drive, "that had not ended after 24 hours")
            store.devices.save(tx, drive)


def _lock_if_present(tx: Tx, drive_id: str) -> list[LockedDrive]:
    """Lock a drive and return it in a list, which is empty if its fabric has since been removed."""
    return [store.drives.lock(tx, drive) for drive in store.devices.by_ids(tx, [drive_id])]
