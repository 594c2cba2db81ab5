"""Use cases with which an admin has the server check a GPU, or withdraws that."""

from rackweave import store
from rackweave.control.checks import steps
from rackweave.control.common import lookup
from rackweave.control.events import events
from rackweave.control.inventory.views import device_view
from rackweave.domain.checks.checks import CheckSpec, PendingCheck
from rackweave.domain.common import durations
from rackweave.domain.errors import Code, Refusal
from rackweave.domain.identity.access import Principal, Role
from rackweave.domain.inventory.inventory import Device, DeviceKind
from rackweave.store.records.inventory import DeviceRecord
from rackweave.store.transaction import Tx


def _locked(tx: Tx, who: Principal, reference: str, fabric: str | None) -> DeviceRecord:
    who.require(Role.ADMIN)
    found = lookup.device(tx, reference, lookup.fabric_id(tx, fabric))
    store.fabrics.lock(tx, found.fabric_id)
    return store.devices.get(tx, found.id)


def request(tx: Tx, who: Principal, reference: str, fabric: str | None, spec: CheckSpec) -> Device:
    device = _locked(tx, who, reference, fabric)
    if device.kind is not DeviceKind.GPU:
        raise Refusal(Code.WRONG_STATE, f"{device.name} is no GPU, and only GPUs can be checked")
    earlier = device.pending_check or PendingCheck()
    if earlier.composition_id:
        raise Refusal(Code.IN_USE, f"{device.name} is being checked; wait, or cancel that check")
    device.pending_check = PendingCheck(
        burn_in_seconds=max(spec.burn_in_seconds, earlier.burn_in_seconds),
        returns_to_service=earlier.returns_to_service,
    )
    seconds = device.pending_check.burn_in_seconds
    message = f"a burn-in of {durations.humanize(seconds)}" if seconds else "a check"
    events.record(tx, who, "device.check_requested", device, f"asked for {message}")
    store.devices.save(tx, device)
    return device_view(device, who)


def cancel(tx: Tx, who: Principal, reference: str, fabric: str | None) -> Device:
    """Withdraw a check; safe to repeat. A GPU that only waited for a burn-in enters service."""
    device = _locked(tx, who, reference, fabric)
    if pending := device.pending_check:
        if pending.composition_id:
            steps.interrupt(tx, pending.composition_id, f"cancelled by {who.name}")
            device = store.devices.get(tx, device.id)
        device.pending_check, message = None, "its check was cancelled"
        if pending.returns_to_service and not device.suspected_by:
            device.in_service, device.note = True, None
            message += ", and it is in service without a burn-in"
        events.record(tx, who, "device.check_cancelled", device, message)
        store.devices.save(tx, device)
    return device_view(device, who)
