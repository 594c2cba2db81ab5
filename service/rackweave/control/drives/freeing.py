"""Use cases that free a held or kept drive: erasing it, and declaring it blank."""

from rackweave import store
from rackweave.control.common import lookup
from rackweave.control.drives import built_in, contents, erasing
from rackweave.control.events import events
from rackweave.control.inventory import pausing
from rackweave.control.inventory.views import device_view
from rackweave.domain.errors import Code, Refusal
from rackweave.domain.identity.access import WRITERS, Principal, Role
from rackweave.domain.inventory.inventory import Device
from rackweave.domain.states import Contents, DeviceState, Health
from rackweave.store.queries.drives import LockedDrive
from rackweave.store.records.inventory import DeviceRecord
from rackweave.store.transaction import Tx


def erase(tx: Tx, who: Principal, reference: str, fabric_reference: str | None) -> Device:
    """Start erasing an unclaimed drive. A member may erase only one that is kept for them."""
    who.require(*WRITERS)
    fabric, drive, host = locked = _lock(tx, reference, fabric_reference)
    if drive.state is not DeviceState.KEPT or not who.sees(drive.kept_project_id):
        who.require(Role.ADMIN)
    elif not who.may_change(drive.kept_project_id, drive.kept_owner):
        detail = f"{drive.name} is kept for {drive.kept_owner}; only they or a lead may erase it"
        raise Refusal(Code.FORBIDDEN, detail)
    if drive.erase_began_at is None:
        _require_unused(drive)
        pausing.require_running(fabric)
        if why := _why_not_erasable(locked):
            raise Refusal(Code.WRONG_STATE, f"{drive.name} cannot be erased: {why}")
        events.record(tx, who, "device.erase_requested", drive, "asked to erase it")
        erasing.begin(tx, drive, fabric.capabilities, host)
        store.devices.save(tx, drive)
    return device_view(store.devices.get(tx, drive.id), who)


def declare_blank(tx: Tx, who: Principal, reference: str, fabric_reference: str | None) -> Device:
    who.require(Role.ADMIN)
    _, drive, _ = locked = _lock(tx, reference, fabric_reference)
    _require_unused(drive)
    if drive.state is DeviceState.KEPT:
        message = f"{drive.name} is kept with data of project {drive.kept_for}; erase it instead"
        raise Refusal(Code.WRONG_STATE, message)
    if drive.health is Health.MISSING and not drive.erasable:
        raise Refusal(Code.WRONG_STATE, f"{drive.name} is missing from the fabric")
    if drive.contents is not Contents.BLANK:
        # A built-in drive is not given out unless we can erase it after its next user.
        why = _why_not_erasable(locked) if drive.built_in else None
        if why and not drive.erasable:
            raise Refusal(Code.WRONG_STATE, f"{drive.name} cannot be given out: {why}")
        events.record(tx, who, "device.declared_blank", drive, "declared blank")
        if why:
            contents.leave_to_its_host(tx, who, drive, "Rackweave cannot erase it")
        else:
            contents.note_blank(drive)
        store.devices.save(tx, drive)
    return device_view(store.devices.get(tx, drive.id), who)


def _lock(tx: Tx, reference: str, fabric: str | None) -> LockedDrive:
    return store.drives.lock(tx, lookup.device(tx, reference, lookup.fabric_id(tx, fabric)))


def _require_unused(drive: DeviceRecord) -> None:
    if drive.contents is None:
        raise Refusal(Code.WRONG_STATE, f"{drive.name} is a {drive.kind}, and stores no data")
    if drive.node_id is not None:
        raise Refusal(Code.IN_USE, f"{drive.name} belongs to the composition {drive.composition}")
    if drive.trial_id:
        raise Refusal(Code.IN_USE, f"{drive.name} is in the trial {drive.trial_id}")
    if drive.is_taken:
        raise Refusal(Code.IN_USE, f"{drive.name} is foreign: someone else has it")
    if drive.erase_began_at is not None:
        raise Refusal(Code.WRONG_STATE, f"{drive.name} is being erased")


def _why_not_erasable(locked: LockedDrive) -> str | None:
    fabric, drive, host = locked
    if why := erasing.obstacle(drive, fabric.capabilities, host):
        return why
    if host and erasing.is_for_the_agent(drive, fabric.capabilities):
        return built_in.why_the_host_may_need(drive, host)
    return None
