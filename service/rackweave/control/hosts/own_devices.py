"""Adding a host's built-in devices to the inventory, where only its agent knows of them."""

from collections.abc import Sequence
from itertools import count

from rackweave.control.drives import contents
from rackweave.control.events import events
from rackweave.domain.common.ids import new_id
from rackweave.domain.hosts.host_checks import HostDevice, HostReport
from rackweave.domain.identity.access import Principal
from rackweave.domain.inventory.inventory import DeviceKind, HostRole
from rackweave.domain.states import Health
from rackweave.store.outbox import Outbox
from rackweave.store.records.inventory import DeviceRecord, HostRecord


def record(
    outbox: Outbox,
    who: Principal,
    host: HostRecord,
    known: Sequence[DeviceRecord],
    report: HostReport,
) -> list[DeviceRecord]:
    """Update a host's built-in devices, and return the new or changed ones for the caller to save.

    `known` is all the devices of the host's fabric.
    """
    gpus = [device for device in report.devices if device.identity.startswith("GPU-")]
    changed = _record_kind(outbox, who, host, known, DeviceKind.GPU, gpus)
    if host.effective_role is HostRole.STORAGE:  # We make no use of another host's own drives.
        drives = [device for device in report.devices if device.serial and device.capacity_gib]
        changed += _record_kind(outbox, who, host, known, DeviceKind.NVME, drives)
    return changed


def _record_kind(
    outbox: Outbox,
    who: Principal,
    host: HostRecord,
    known: Sequence[DeviceRecord],
    kind: DeviceKind,
    reported: Sequence[HostDevice],
) -> list[DeviceRecord]:
    """Record a host's built-in devices of one kind: those that the fabric did not attach."""
    known = [device for device in known if device.kind is kind]
    own = {d.host_identity: d for d in known if d.host_identity and d.attached_host_id == host.id}
    pooled = [device for device in known if not device.host_identity]
    pooled_serials = {device.serial for device in pooled if device.serial}
    pooled_identities = {identity for device in pooled for identity in device.identities or ()}
    reported = [device for device in reported if device.kind is kind]
    present = {
        device.identity: device
        for device in reported
        if device.identity not in pooled_identities and device.serial not in pooled_serials
    }

    changed = []
    for identity, device in own.items():
        if (health := _health(present.get(identity))) is not device.health:
            message = f"health went from {device.health} to {health}"
            events.record(outbox, who, "device.health_changed", device, message)
            device.health = health
            changed.append(device)

    # While an attached device has not been recognised in the report, a new one might be that one.
    serials = {device.serial for device in reported} - {None}
    if all(d.identities or d.serial in serials for d in pooled if d.attached_host_id == host.id):
        taken = {device.name for device in known}
        names = (name for n in count() if (name := f"{host.name}.{kind}{n}") not in taken)
        for new in (device for device in present.values() if device.identity not in own):
            changed.append(_new_device(host, kind, next(names), new))
            message = f"has a built-in {new.model or kind}"
            events.record(outbox, who, f"host.{kind}_found", host, message, changed[-1:])
    return changed


def _health(device: HostDevice | None) -> Health:
    if device is None:
        return Health.MISSING
    return Health.FAILED if device.problems else Health.OK


def _new_device(
    host: HostRecord, kind: DeviceKind, name: str, reported: HostDevice
) -> DeviceRecord:
    device = DeviceRecord(
        id=new_id("dev"),
        fabric_id=host.fabric_id,
        ref=f"{host.ref}/{reported.identity}",
        name=name,
        kind=kind,
        model=reported.model or "unknown",
        serial=reported.serial,
        memory_gib=reported.memory_gib,
        capacity_gib=reported.capacity_gib,
        health=_health(reported),
        attached_host_id=host.id,
        built_in=True,
        host_identity=reported.identity,
        stores_data=kind is DeviceKind.NVME,
    )
    contents.note_found(device)
    return device
