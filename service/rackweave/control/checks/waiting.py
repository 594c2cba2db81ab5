"""How checks move a GPU into and out of service. These change records, and the caller saves."""

from rackweave.control.events import events
from rackweave.domain.checks.checks import AWAITS_BURN_IN, PendingCheck
from rackweave.domain.common.values import LONGEST_LINE
from rackweave.domain.inventory.inventory import FAILED_A_CHECK, DeviceKind
from rackweave.domain.states import Health
from rackweave.store.outbox import Outbox
from rackweave.store.records.inventory import DeviceRecord, FabricRecord


def require_burn_in(fabric: FabricRecord, device: DeviceRecord) -> None:
    """Keep a new or repaired GPU out of service until its burn-in, if the fabric asks for one."""
    if fabric.burn_in_seconds and device.kind is DeviceKind.GPU and device.in_service:
        device.in_service, device.note = False, AWAITS_BURN_IN
        device.pending_check = PendingCheck(
            burn_in_seconds=fabric.burn_in_seconds,
            returns_to_service=True,
            composition_id=device.pending_check.composition_id if device.pending_check else None,
        )


def review(fabric: FabricRecord, before: DeviceRecord, device: DeviceRecord) -> None:
    """Deal with a GPU that the fabric shows as replaced, or as working again."""
    is_replaced = before.serial and device.serial and before.serial != device.serial
    if is_replaced:
        device.last_check = device.check_history = device.server_checked_at = None
    if is_replaced or (before.health is Health.FAILED and device.health is Health.OK):
        require_burn_in(fabric, device)


def follow_admin(fabric: FabricRecord, device: DeviceRecord, in_service: bool | None) -> None:
    """Call this when an admin has set `in_service`, and before the device is saved."""
    if in_service is None:
        return
    device.suspected_by, pending = None, device.pending_check
    if pending and pending.returns_to_service:
        if in_service and fabric.burn_in_seconds:
            device.in_service, device.note = False, AWAITS_BURN_IN
        else:
            device.pending_check = pending.model_copy(update={"returns_to_service": False})
            if device.note == AWAITS_BURN_IN:
                device.note = None
    elif device.has_changed("in_service"):
        require_burn_in(fabric, device)


def fail(outbox: Outbox, device: DeviceRecord, why: str) -> None:
    device.in_service, device.note = False, f"{FAILED_A_CHECK}: it {why}"[:LONGEST_LINE]
    events.record(outbox, None, "device.updated", device, f"taken out of service; {device.note}")
