"""Keeping a project's drives, with their data, for a grace period after its lease has run out.

The caller saves the drives.
"""

from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta

from rackweave.control.events import events
from rackweave.domain.compositions.shapes import PlacementRequest
from rackweave.domain.states import Contents, DeviceState
from rackweave.store.outbox import Outbox
from rackweave.store.records.compositions import CompositionRecord
from rackweave.store.records.inventory import DeviceRecord

_WARNING_LEAD = timedelta(days=1)


def mark(composition: CompositionRecord, devices: Iterable[DeviceRecord]) -> None:
    """Mark drives as kept for the project, before they are given up without its user asking."""
    if composition.drive_grace_seconds:
        for drive in filter(_has_its_data, devices):
            drive.kept_project_id, drive.kept_owner = composition.project_id, composition.owner


def _has_its_data(device: DeviceRecord) -> bool:
    if not device.can_be_kept or device.is_leaving or (device.built_in and not device.erasable):
        return False
    # We do not know what is on an adopted drive, but the project has been using it as it is.
    is_adopted = device.contents is Contents.UNKNOWN and device.is_in_place
    return device.contents is Contents.USED or (is_adopted and not device.fault)


def keep_from(now: datetime, drive: DeviceRecord, grace_seconds: int) -> datetime:
    """Give the drive a whole grace period from `now`, but never shorten the one that it has."""
    drive.kept_until = max(now + timedelta(seconds=grace_seconds), drive.kept_until or now)
    lead = min(_WARNING_LEAD, timedelta(seconds=grace_seconds / 2))
    drive.erase_warning_at = drive.kept_until - lead
    return drive.kept_until


def start_grace(
    outbox: Outbox, composition: CompositionRecord, leaving: Sequence[DeviceRecord]
) -> None:
    """Start the grace period of the kept drives that are leaving their host."""
    if drives := [device for device in leaving if device.kept_project_id]:
        until = min([keep_from(outbox.now, d, composition.drive_grace_seconds) for d in drives])
        names = [drive.name for drive in drives]
        message = (
            f"the data on {', '.join(names)} is kept until {until:%F %T} UTC; to get at it, run "
            f"`rackweave compose NAME --device {' --device '.join(names)}`"
        )
        facts = {"drives": names, "kept_until": until.isoformat()}
        events.record(outbox, None, "composition.drives_kept", composition, message, **facts)


def note_taken_back(devices: Iterable[DeviceRecord]) -> None:
    """Stop keeping the drives that a composition has taken back. Call this once it is ready."""
    for device in devices:
        if device.wanted:
            device.kept_project_id = device.kept_until = None


def is_kept_for(drive: DeviceRecord, request: PlacementRequest) -> bool:
    """Whether the request may have this kept drive: it must name it, and be from its owner."""
    is_its_own = drive.state is DeviceState.KEPT and drive.kept_project_id == request.project_id
    return (
        is_its_own
        and drive.kept_owner in (None, request.owner)
        and drive.id in request.named_devices
    )
