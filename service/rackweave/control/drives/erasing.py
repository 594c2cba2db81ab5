"""The steps of erasing a drive. The caller saves the drive.

The fabric's driver erases a pooled drive, and the host's agent erases a built-in one. An erase
is tried a bounded number of times, for a bounded time. After that the drive is held.
"""

from datetime import timedelta
from typing import NamedTuple

from rackweave.control.drives import contents
from rackweave.control.events import events
from rackweave.domain.inventory.inventory import Capabilities, DeviceKind
from rackweave.store.outbox import Outbox
from rackweave.store.records.inventory import DeviceRecord, HostRecord

LONGEST_ERASE = timedelta(hours=24)
_MOST_FAILURES = 3
_LONGEST_WAIT = timedelta(seconds=30)


def is_for_the_agent(drive: DeviceRecord, fabric: Capabilities) -> bool:
    return drive.built_in and not fabric.simulated


def obstacle(drive: DeviceRecord, fabric: Capabilities, host: HostRecord | None) -> str | None:
    """Why the drive cannot be erased. `host` is the one that it is built into, if any."""
    if trouble := drive.trouble_on_fabric:
        return f"it {trouble}"
    if not is_for_the_agent(drive, fabric):
        what = "memory" if drive.kind is DeviceKind.MEMORY else "drives"
        return None if fabric.erase else f"the fabric cannot erase {what}"
    return (
        None if host and host.agent_cleans else f"{drive.host} has no agent that can erase drives"
    )


def begin(
    outbox: Outbox, drive: DeviceRecord, fabric: Capabilities, host: HostRecord | None
) -> None:
    """Start to erase the drive, or hold it if that cannot be done."""
    if why := obstacle(drive, fabric, host):
        give_up(outbox, drive, why)
        return
    drive.erasable = drive.built_in
    drive.kept_project_id = drive.kept_until = None
    drive.erase_began_at, drive.erase_failures = outbox.now, 0
    if host and is_for_the_agent(drive, fabric):
        outbox.announce(host.id)
    else:
        drive.erase_due_at = outbox.now


def succeeded(outbox: Outbox, drive: DeviceRecord, how: str = "erased") -> None:
    contents.note_blank(drive)
    events.record(outbox, None, "device.erased", drive, how)


def count_failure(outbox: Outbox, drive: DeviceRecord, why: str) -> bool:
    """Count an attempt that may or may not have erased the drive. True if another may follow."""
    if drive.erase_failures + 1 >= _MOST_FAILURES:
        give_up(outbox, drive, f"{_MOST_FAILURES} attempts failed: {why}")
        return False
    drive.erase_failures += 1
    events.record(outbox, None, "device.erase_failed", drive, f"{why}; it will be tried again")
    if drive.composition_id is not None:
        holder = _Holder(drive.composition_id, drive.composition, drive.project_id)
        message = f"erasing {drive.name}: {why}"
        events.record(outbox, None, "composition.held_up", holder, message, [drive])
    return True


class _Holder(NamedTuple):
    """The composition that has a drive, as the subject of an event."""

    id: str
    name: str | None
    project_id: str | None


def postpone(outbox: Outbox, drive: DeviceRecord, shortest_seconds: float) -> None:
    """Ask the driver again later. The longer the erase has taken so far, the longer the wait."""
    so_far = outbox.now - (drive.erase_began_at or outbox.now)
    wait = max(so_far, timedelta(seconds=shortest_seconds))
    drive.erase_due_at = outbox.now + min(wait, _LONGEST_WAIT)


def give_up(outbox: Outbox, drive: DeviceRecord, why: str) -> None:
    contents.hold(outbox, None, drive, f"it was not erased, because {why}")
