"""Use cases that start, read and cancel trials. `worker.py` carries a trial out."""

from collections.abc import Sequence
from statistics import median

from rackweave import store
from rackweave.control.common import lookup
from rackweave.control.events import events
from rackweave.control.inventory import pausing
from rackweave.control.inventory.views import device_view, host_view
from rackweave.control.reservations import moving
from rackweave.control.trials import progress
from rackweave.domain.common.ids import new_id
from rackweave.domain.common.pages import PageRequest
from rackweave.domain.errors import Code, Refusal
from rackweave.domain.identity.access import Principal, Role
from rackweave.domain.inventory.inventory import Device, DeviceKind, Host
from rackweave.domain.states import BookingKind, DeviceState, HostState
from rackweave.domain.trials import (
    LONGEST_TRIAL,
    Trial,
    TrialCheck,
    TrialPage,
    TrialSpec,
    TrialStep,
)
from rackweave.drivers.checks import CHECKS
from rackweave.store.outbox import QUEUE
from rackweave.store.records.inventory import DeviceRecord, FabricRecord, HostRecord
from rackweave.store.records.trials import TrialRecord
from rackweave.store.transaction import Tx


def start(tx: Tx, who: Principal, reference: str, spec: TrialSpec) -> Trial:
    """Set the named parts aside, and hand the trial to the reconciler."""
    who.require(Role.ADMIN)
    tx.lock_admission()
    fabric = store.fabrics.lock(tx, lookup.fabric(tx, reference).id)
    pausing.require_running(fabric)
    progress.require_no_trial(tx, fabric)
    host = lookup.host(tx, spec.host, fabric.id, "host")
    _require_spare_host(tx, fabric, host, spec)
    devices = _spare_devices(tx, fabric, host, spec.devices)
    erase = _erasable(tx, fabric, devices, spec.erase)
    period = tx.now.timestamp(), (tx.now + LONGEST_TRIAL).timestamp()
    # A maintenance window is a good time for a trial, so only reservations are in its way.
    holds = moving.holds(*period, 0, [host, *devices])
    moving.make_way(tx, holds, ignored=lambda booking: booking.kind is BookingKind.MAINTENANCE)

    inventory = host.agent_inventory
    trial = TrialRecord(
        id=new_id("trl"),
        fabric_id=fabric.id,
        fabric=fabric.name,
        host_id=host.id,
        host=host.name,
        devices=[device.name for device in devices],
        erase=erase,
        allow_power_cycle=spec.allow_power_cycle,
        ignore_agent=spec.ignore_agent,
        simulated=fabric.capabilities.simulated,
        checks=[
            TrialCheck(name=name, title=check.title, capability=check.capability)
            for name, check in CHECKS.items()
        ],
        baseline=None if inventory is None else [device["identity"] for device in inventory],
        due_at=tx.now,
        created_by=who.name,
        created_at=tx.now,
    )
    store.trials.save(tx, trial)
    progress.set_aside(tx, trial.id, [host], devices)
    permissions = [f"may erase {name}" for name in erase.values()]
    permissions += ["may switch it off"] * spec.allow_power_cycle
    permissions += ["ignores its agent"] * spec.ignore_agent
    message = "; ".join([f"on {host.name} with {', '.join(trial.devices)}", *permissions])
    events.record(tx, who, "fabric.trial_started", fabric, message, devices, trial=trial.id)
    tx.announce(QUEUE)
    return view(trial)


def _require_spare_host(tx: Tx, fabric: FabricRecord, host: HostRecord, spec: TrialSpec) -> None:
    why = None
    if host.state is not HostState.FREE:
        why = f"{host.name} is {host.state}; a trial needs a free host"
    elif not (host.hot_plug or spec.allow_power_cycle):
        why = f"{host.name} cannot hot-plug, so this needs allow_power_cycle"
    elif not spec.ignore_agent:
        why = progress.why_unchecked(tx.now, host, fabric.capabilities.simulated)
    if why:
        raise Refusal.of_field("host", why, Code.WRONG_STATE)


def _spare_devices(
    tx: Tx, fabric: FabricRecord, host: HostRecord, references: Sequence[str]
) -> list[DeviceRecord]:
    devices: dict[str, DeviceRecord] = {}
    for index, reference in enumerate(references):
        field = f"devices[{index}]"
        device = lookup.device(tx, reference, fabric.id, field)
        if device.id in devices:
            raise Refusal.of_field(field, f"{device.name} is named twice")
        if why := _why_not_spare(device, host):
            raise Refusal.of_field(field, f"{device.name} {why}", Code.WRONG_STATE)
        devices[device.id] = device
    if (limit := host.effective_device_limit) and len(devices) > limit:
        raise Refusal.of_field("devices", f"{host.name} takes at most {limit} devices")
    return list(devices.values())


def _why_not_spare(device: DeviceRecord, host: HostRecord | None) -> str | None:
    if device.built_in:
        return "is built into its host, and cannot be moved"
    if device.kind is DeviceKind.MEMORY:  # A host zeroes memory as it lets go of it.
        return "is pooled memory, which a trial does not move"
    if device.state not in (DeviceState.FREE, DeviceState.HELD):
        return f"is {device.state}; a trial needs free devices or held drives"
    if host and device.reachable_from is not None and host.id not in device.reachable_from:
        return f"cannot be attached to {host.name}"
    return None


def _erasable(
    tx: Tx, fabric: FabricRecord, devices: Sequence[DeviceRecord], references: Sequence[str]
) -> dict[str, str]:
    drives, erasable = {device.id for device in devices if device.stores_data}, {}
    for index, reference in enumerate(references):
        drive = lookup.device(tx, reference, fabric.id, f"erase[{index}]")
        if drive.id not in drives:
            message = f"{drive.name} is not a drive among the trial's devices"
            raise Refusal.of_field(f"erase[{index}]", message)
        erasable[drive.id] = drive.name
    return erasable


def spare_parts(tx: Tx, who: Principal, reference: str) -> tuple[list[Host], list[Device]]:
    """The hosts and devices of a fabric that a trial could be given now."""
    who.require(Role.ADMIN)
    key = lookup.fabric(tx, reference).id
    hosts = [host for host in store.hosts.of_fabric(tx, key) if host.state is HostState.FREE]
    devices = [d for d in store.devices.of_fabric(tx, key) if not _why_not_spare(d, None)]
    return [host_view(tx, host, who) for host in hosts], [device_view(d, who) for d in devices]


def get(tx: Tx, who: Principal, trial_id: str) -> Trial:
    return view(_find(tx, who, trial_id))


def page(tx: Tx, who: Principal, request: PageRequest, fabric: str | None) -> TrialPage:
    who.require(Role.ADMIN)
    found, cursor = store.trials.page(tx, request, lookup.fabric_id(tx, fabric))
    return TrialPage(items=list(map(view, found)), next_cursor=cursor)


def cancel(tx: Tx, who: Principal, trial_id: str, ignore_agent: bool, abandon: bool) -> Trial:
    """Stop a trial and put its parts back. With `abandon`, end it in the records alone."""
    fabric = store.fabrics.lock(tx, _find(tx, who, trial_id).fabric_id)
    trial = _find(tx, who, trial_id)
    if trial.ended_at is None:
        trial.ignore_agent |= ignore_agent
        trial.is_cancelled, trial.due_at = True, tx.now
        progress.stop(trial, f"cancelled by {who.name}")
        message = "asked to cancel it" + (", ignoring the agent" if ignore_agent else "")
        events.record(tx, who, "fabric.trial_cancel_requested", fabric, message, trial=trial.id)
        if abandon:
            progress.abandon(tx, fabric, trial, f"abandoned by {who.name}")
        store.trials.save(tx, trial)
    return view(trial)


def _find(tx: Tx, who: Principal, trial_id: str) -> TrialRecord:
    who.require(Role.ADMIN)
    if (trial := store.trials.find(tx, trial_id)) is None:
        raise Refusal(Code.NOT_FOUND, f"there is no trial '{trial_id}'")
    return trial


def view(trial: TrialRecord) -> Trial:
    is_paused = trial.fabric_is_paused and trial.ended_at is None
    holdup = pausing.words(trial.fabric) if is_paused else trial.holdup
    derived = {
        "erase": list(trial.erase.values()),
        "reason": "; ".join(filter(None, (trial.stop_reason, holdup))) or None,
        "capabilities": {c.capability: c.outcome for c in trial.checks if c.capability},
        "steps": [
            TrialStep(
                action=action,
                count=len(times),
                median_seconds=round(median(times), 4),
                longest_seconds=max(times),
            )
            for action, times in trial.times.items()
        ],
    }
    return Trial.model_validate(vars(trial) | derived)
