"""Use cases that delete the records of devices and hosts that the fabric no longer lists.

Events, usage and results keep their own copies of names and models, so they are not affected.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from rackweave import store
from rackweave.control.common import lookup, versions
from rackweave.control.events import events
from rackweave.control.inventory.views import device_view, host_view
from rackweave.domain.errors import Code, Refusal
from rackweave.domain.identity.access import Principal, Role
from rackweave.domain.inventory.inventory import Device, Host
from rackweave.domain.states import Health
from rackweave.store.records.inventory import DeviceRecord, HostRecord
from rackweave.store.transaction import Tx


@dataclass(frozen=True)
class Missing:
    """What is missing from a fabric."""

    devices: list[Device]
    hosts: list[Host]
    staying: list[str]
    """For each missing thing that cannot be deleted, and so is not in those lists, the reason."""

    @property
    def digest(self) -> str:
        return versions.digest([*map(versions.of, self.devices), *map(versions.of, self.hosts)])


def delete_device(tx: Tx, who: Principal, reference: str, fabric: str | None) -> None:
    who.require(Role.ADMIN)
    found = lookup.device(tx, reference, lookup.fabric_id(tx, fabric))
    store.fabrics.lock(tx, found.fabric_id)
    device = store.devices.get(tx, found.id)
    if refusal := _device_refusal(device, _requests_by_part(tx)):
        raise refusal
    _delete(tx, who, [device], [])


def delete_host(tx: Tx, who: Principal, reference: str, fabric: str | None) -> None:
    """Delete a host with its built-in devices, its agent's tokens and its maintenance windows."""
    who.require(Role.ADMIN)
    found = lookup.host(tx, reference, lookup.fabric_id(tx, fabric))
    store.fabrics.lock(tx, found.fabric_id)
    host, attached = store.hosts.get(tx, found.id), store.devices.attached_to(tx, found.id)
    if refusal := _host_refusal(host, attached, _requests_by_part(tx)):
        raise refusal
    _delete(tx, who, attached, [host])


def list_missing(tx: Tx, who: Principal, fabric: str) -> Missing:
    who.require(Role.ADMIN)
    return _view(tx, who, *_find_missing(tx, lookup.fabric(tx, fabric).id))


def delete_missing(tx: Tx, who: Principal, fabric: str, digest: str) -> None:
    """Delete all that `list_missing` lists, if that is still what the caller was shown."""
    who.require(Role.ADMIN)
    locked = store.fabrics.lock(tx, lookup.fabric(tx, fabric).id)
    devices, hosts, staying = _find_missing(tx, locked.id)
    if _view(tx, who, devices, hosts, staying).digest != digest:
        detail = "what is missing has changed since you were shown it; nothing was done"
        raise Refusal(Code.STALE_VERSION, detail)
    _delete(tx, who, devices, hosts)


def _find_missing(tx: Tx, fabric_id: str) -> tuple[list[DeviceRecord], list[HostRecord], list[str]]:
    """The devices and the hosts that can be deleted, and why other missing ones cannot."""
    known, requests = store.devices.of_fabric(tx, fabric_id), _requests_by_part(tx)
    attached = defaultdict(list)
    for device in known:
        attached[device.attached_host_id].append(device)
    hosts = {
        host: _host_refusal(host, attached[host.id], requests)
        for host in store.hosts.of_fabric(tx, fabric_id)
        if not host.present
    }
    devices = {d: _device_refusal(d, requests) for d in known if d.health is Health.MISSING}
    going = [host for host, refusal in hosts.items() if not refusal]
    devices |= {device: None for host in going for device in attached[host.id]}
    return (
        [device for device, refusal in devices.items() if not refusal],
        going,
        [refusal.detail for refusal in (*hosts.values(), *devices.values()) if refusal],
    )


def _view(
    tx: Tx, who: Principal, devices: list[DeviceRecord], hosts: list[HostRecord], staying: list[str]
) -> Missing:
    return Missing(list(map(device_view, devices)), [host_view(tx, h, who) for h in hosts], staying)


def _requests_by_part(tx: Tx) -> dict[str, str]:
    """For the id of each host and device that a queued or reserved request names, that request."""
    return {
        part: each.name
        for each in (*store.queue.waiting(tx), *store.reservations.everything(tx))
        if (asked := each.placement_request)
        for part in filter(None, (asked.host, *asked.named_devices))
    }


def _needed_refusal(part: DeviceRecord | HostRecord, requests: Mapping[str, str]) -> Refusal | None:
    """A part that comes back has a new id, so whatever waits for the old one would wait forever."""
    if part.trial_id:
        why = f"is in the trial {part.trial_id}; wait for that, or cancel it"
    elif part.id in requests:
        why = f"is named by the waiting request {requests[part.id]}; first release that"
    else:
        return None
    return Refusal(Code.IN_USE, f"{part.name} {why}")


def _device_refusal(
    device: DeviceRecord, requests: Mapping[str, str], with_its_host: bool = False
) -> Refusal | None:
    # Only an agent could say that a device which it found is missing, and that has gone too.
    if device.health is not Health.MISSING and not (with_its_host and device.host_identity):
        return _not_missing(device.name)
    if device.node_id:
        why = f"is held by {device.composition}; first repair or release that"
    elif device.kept_project_id:
        why = f"is kept for the project {device.kept_for}; wait until that has ended"
    elif device.erase_began_at:
        why = "was being erased; wait until it is held"
    else:
        return _needed_refusal(device, requests)
    return Refusal(Code.IN_USE, f"{device.name} {why}")


def _host_refusal(
    host: HostRecord, attached: Sequence[DeviceRecord], requests: Mapping[str, str]
) -> Refusal | None:
    if host.present:
        return _not_missing(host.name)
    if host.composition_id:
        detail = f"{host.name} is held by {host.composition}; first release that"
        return Refusal(Code.IN_USE, detail)
    for device in attached:
        if refusal := _device_refusal(device, requests, with_its_host=True):
            return Refusal(refusal.code, f"{host.name} has {device.name}, and {refusal.detail}")
    return _needed_refusal(host, requests)


def _not_missing(name: str) -> Refusal:
    detail = f"{name} is not missing, so it cannot be deleted; you can take it out of service"
    return Refusal(Code.WRONG_STATE, detail)


def _delete(
    tx: Tx, who: Principal, devices: Sequence[DeviceRecord], hosts: Sequence[HostRecord]
) -> None:
    for device in devices:
        facts = {"fabric": device.fabric, "model": device.model, "serial": device.serial}
        events.record(tx, who, "device.deleted", device, "deleted while missing", **facts)
    for host in hosts:
        events.record(tx, who, "host.deleted", host, "deleted while missing", fabric=host.fabric)
    store.devices.delete(tx, devices)
    store.hosts.delete(tx, *hosts)
    # A host may be free now that its built-in drive no longer counts.
    store.free_counts.refresh(tx, {d.fabric_id for d in devices} | {h.fabric_id for h in hosts})
