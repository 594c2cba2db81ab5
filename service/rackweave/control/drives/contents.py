"""Recording that a drive has become blank, used or unknown. The caller saves the drive."""

from collections.abc import Iterable

from rackweave.control.events import events
from rackweave.domain.identity.access import Principal
from rackweave.domain.states import Contents, Health
from rackweave.store.outbox import Outbox
from rackweave.store.records.inventory import DeviceRecord

NEVER_ERASED = "Rackweave has no record of having erased it"
THE_HOSTS_OWN = "it is built into its host, and no admin has said that it may be erased"


def note_found(device: DeviceRecord, *, blank: bool = False) -> None:
    """Set the contents of a device that is seen for the first time."""
    device.erasable = blank and device.stores_data and device.built_in
    if not device.stores_data:
        _set(device, None)
    elif blank:
        _set(device, Contents.BLANK)
    else:
        _set(device, Contents.UNKNOWN, THE_HOSTS_OWN if device.built_in else NEVER_ERASED)


def note_blank(drive: DeviceRecord) -> None:
    drive.erasable = drive.built_in
    _set(drive, Contents.BLANK)


def note_used(devices: Iterable[DeviceRecord]) -> list[str]:
    """Mark the blank drives among these as used, because a host gets them. Returns their ids."""
    marked = []
    for device in devices:
        if device.wanted:
            device.zeroed = False
        if device.contents is Contents.BLANK:
            device.contents = Contents.USED
            marked.append(device.id)
    return marked


def note_never_attached(devices: Iterable[DeviceRecord]) -> None:
    """Mark as blank again the drives that `note_used` marked, but that no host received.

    If the fabric later shows one attached after all, it is marked as used once more.
    """
    for device in devices:
        if device.was_blank and not device.committed and device.contents is Contents.USED:
            device.contents = Contents.BLANK


def hold(outbox: Outbox, who: Principal | None, drive: DeviceRecord, why: str) -> None:
    """Hold a drive: it is neither given out nor erased until an admin says so.

    Every project can read `why`, so it must not name a composition or a project.
    """
    events.record(outbox, who, "device.held", drive, f"may hold data: {why}")
    _set(drive, Contents.UNKNOWN, why)


def leave_to_its_host(outbox: Outbox, who: Principal | None, drive: DeviceRecord, why: str) -> None:
    """Hold a drive, and withdraw an admin's permission to erase it if it is built in.

    Such a drive no longer keeps its host from being given out.
    """
    hold(outbox, who, drive, why)
    drive.erasable = False


def mark_unknown(outbox: Outbox, drive: DeviceRecord, why: str) -> None:
    """Hold a drive that someone else may have written to, whether or not a composition has it."""
    if drive.node_id is not None:
        drive.was_blank = False
        if not drive.is_in_place and not drive.fault:
            # Without a fault, a repair would attach it to the composition's host with that data.
            drive.fault = "may hold someone else's data"
    if drive.contents is not Contents.UNKNOWN or drive.kept_project_id or drive.erase_began_at:
        hold(outbox, None, drive, why)


def review(outbox: Outbox, before: DeviceRecord, device: DeviceRecord) -> None:
    """Update the contents of a device that the fabric now shows differently than `before`."""
    if device.stores_data != before.stores_data:
        note_found(device)
    elif not device.stores_data:
        return
    elif before.serial and device.serial and before.serial != device.serial:
        # What an admin allowed for the old drive says nothing about the new one.
        leave_to_its_host(outbox, None, device, "another drive has taken its place")
    elif device.is_taken:
        mark_unknown(outbox, device, "someone else has had it")
    elif (
        device.health is Health.MISSING and device.contents is Contents.BLANK and not device.node_id
    ):
        leave_to_its_host(outbox, None, device, "it has been missing from the fabric")
    elif device.wanted and device.hold_reason and before.is_in_place and not device.is_in_place:
        # After a restore, for example, it may have left long ago and served someone else.
        mark_unknown(outbox, device, device.hold_reason)


def _set(drive: DeviceRecord, contents: Contents | None, hold_reason: str | None = None) -> None:
    """Set a drive's contents, and end any erase or grace period."""
    drive.contents, drive.hold_reason = contents, hold_reason
    drive.kept_project_id = drive.kept_until = None
    drive.erase_began_at = drive.erase_due_at = None
    drive.zeroed = False
