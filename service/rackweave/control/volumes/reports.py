"""Giving a host its storage orders, and recording its reports. Simulated hosts are run here too."""

import hashlib

from rackweave import store
from rackweave.control.drives import contents
from rackweave.control.identity import access
from rackweave.control.inventory import pausing
from rackweave.control.jobs import dispatch
from rackweave.control.volumes import arrays, orders, steps
from rackweave.domain.identity.access import Principal
from rackweave.domain.inventory.inventory import NetworkKind
from rackweave.domain.volumes.storage_orders import (
    ArrayOrder,
    StorageBackend,
    StorageOrders,
    StorageReport,
)
from rackweave.simulator.storage import SimulatedStorage
from rackweave.store.outbox import RECONCILER
from rackweave.store.records.arrays import ArrayRecord
from rackweave.store.records.inventory import HostRecord
from rackweave.store.records.volumes import MountRecord
from rackweave.store.transaction import Tx


def orders_of(tx: Tx, who: Principal) -> StorageOrders:
    access.require_unrevoked(tx, who)
    host = store.hosts.get(tx, dispatch.own_host(who))
    if (fabric := store.fabrics.get(tx, host.fabric_id)).capabilities.simulated:
        return StorageOrders(id="none")
    # While paused, answer with an error: empty orders would make the host undo what it has.
    pausing.require_running(fabric)
    return _orders_for(tx, host)


def has_changes(tx: Tx, who: Principal, report: StorageReport) -> bool:
    """Whether the report needs a write. Most only repeat the one before."""
    host = store.hosts.get(tx, dispatch.own_host(who))
    if (fabric := store.fabrics.get(tx, host.fabric_id)).capabilities.simulated:
        return False
    if fabric.paused:
        return host.storage_found != _ids_in(report)
    return host.storage_report != _digest(report)


def record(tx: Tx, who: Principal, report: StorageReport) -> None:
    tx.lock_admission()
    for array_id in _record(tx, store.hosts.get(tx, dispatch.own_host(who)), report):
        steps.advance(tx, array_id)


def advance_and_simulate(tx: Tx, array_id: str) -> bool:
    """Make a pass over an array, and report for its simulated hosts. True if they had news."""
    tx.lock_admission()
    if (array := steps.advance(tx, array_id)) is None or not array.simulated:
        return False
    clients = {m.host_id for v in array.volumes for each in v.attachments for m in each.mounts}
    has_news = False
    for host in store.hosts.by_ids(tx, {array.host_id, *clients}):
        fabric = store.fabrics.get(tx, host.fabric_id)
        if fabric.paused or not fabric.capabilities.simulated:
            continue
        has_rdma = host.effective_links.network_kind is NetworkKind.RDMA
        backend: StorageBackend = SimulatedStorage(host.name, has_rdma)
        report = backend.converge(_orders_for(tx, host))
        if host.storage_report != _digest(report):
            _record(tx, host, report)
            has_news = True
    return has_news


def _orders_for(tx: Tx, host: HostRecord) -> StorageOrders:
    array = store.arrays.on_host(tx, host.id) if host.serves_volumes else None
    return orders.build(array, store.volumes.mounts_on_host(tx, host.id))


def _ids_in(report: StorageReport) -> dict[str, list[str]]:
    return {
        "volumes": sorted(volume.id for volume in report.volumes),
        "mounts": sorted(mount.id for mount in report.mounts),
    }


def _digest(report: StorageReport) -> str:
    return hashlib.sha256(report.model_dump_json().encode()).hexdigest()


def _record(tx: Tx, host: HostRecord, report: StorageReport) -> set[str]:
    """Store a host's storage report. Returns the ids of the arrays that the host serves or uses."""
    if store.fabrics.lock(tx, host.fabric_id).paused:
        host.storage_found = _ids_in(report)
        store.hosts.save(tx, host)
        return set()
    array, mounts = store.arrays.on_host(tx, host.id), store.volumes.mounts_on_host(tx, host.id)
    given = orders.build(array, mounts)
    host.portals = [portal.model_dump(mode="json") for portal in report.portals]
    host.storage_report = None
    # What a report leaves out counts as gone, so it must answer the current orders.
    if report.orders_id == given.id:
        host.storage_report = _digest(report)
        _record_leftovers(tx, host, given, report)
        for mount in mounts:
            _record_mount(mount, given, report)
        store.volumes.save_attachments(tx, *(mount.attachment for mount in mounts))
        if array and given.array:
            _record_drives(array, given.array, report)
            _record_volumes(array, given.array, report)
            store.arrays.save(tx, array)
    store.hosts.save(tx, host)
    used = {mount.attachment.array_id for mount in mounts if mount.attachment.array_id}
    return used | {array.id} if array else used


def _record_leftovers(
    tx: Tx, host: HostRecord, given: StorageOrders, report: StorageReport
) -> None:
    """Note the fenced mounts that the host still has. Its release waits until there are none."""
    known = {*given.leaving, *(order.id for order in given.mounts)}
    left = [m.problem or "it is still there" for m in report.mounts if m.id not in known]
    if left != (host.leftover_mounts or []):
        host.leftover_mounts = left
        if node := store.compositions.node_on(tx, host.id):
            store.due_work.make_due(tx, node_id=node.id)
            tx.announce(RECONCILER)


def _record_mount(mount: MountRecord, given: StorageOrders, report: StorageReport) -> None:
    status = next((status for status in report.mounts if status.id == mount.id), None)
    if status is None and mount.id in given.leaving:
        mount.attachment.remove_mount(mount)
    elif status is None:
        mount.mounted, mount.transport, mount.problem = False, None, None
    elif mount.granted:
        mount.mounted, mount.was_mounted = status.mounted, status.mounted or mount.was_mounted
        mount.transport, mount.problem = status.transport, status.problem
        if status.filling and any(o.id == mount.id and o.fill_from for o in given.mounts):
            mount.attachment.filling = status.filling


def _record_drives(array: ArrayRecord, given: ArrayOrder, report: StorageReport) -> None:
    statuses = {status.id: status for status in report.drives}
    for order in given.drives:
        if (status := statuses.get(order.id)) is None:
            array.update_drive(order.id, let_go=order.leaving)
            continue
        unusable = array.drives[order.id].unusable if order.leaving else None
        if status.has_unknown_data or status.failed:
            unusable = status.problem or ("has failed" if status.failed else "holds unknown data")
        array.update_drive(order.id, unusable=unusable, problem=status.problem)
        if status.joined:
            array.update_drive(order.id, joined=True, identity=order.identity)
    # Only once a drive has joined is the data on it ours, and so ours to erase.
    contents.note_used(array.devices[d.id] for d in given.drives if array.drives[d.id].joined)


def _record_volumes(array: ArrayRecord, given: ArrayOrder, report: StorageReport) -> None:
    statuses = {status.id: status for status in report.volumes}
    volumes = {volume.id: volume for volume in array.volumes}
    for order in given.volumes:
        volume = volumes[order.id]
        volume.status = statuses.get(order.id)
        is_ready = volume.reported.size_bytes > 0
        volume.created |= is_ready
        if order.destroy and volume.status is None:
            volume.destroyed = True
            arrays.mark_lost(array, order.members)  # An unusable drive has not been zeroed.
        for attachment in volume.attachments if volume.reported.served else ():
            attachment.mounts = [m for m in attachment.mounts if m.id not in order.fencing]
            for mount in attachment.mounts:
                mount.granted |= is_ready
