"""Listing where a fabric differs from the records, and what resuming it would do about that."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from rackweave import store
from rackweave.control.common import lookup
from rackweave.control.common.wording import some_of
from rackweave.domain.common.pages import PageRequest
from rackweave.domain.identity.access import Principal, Role
from rackweave.domain.inventory.fabric_differences import DifferenceKind as Kind
from rackweave.domain.inventory.fabric_differences import FabricDifference, FabricDifferencePage
from rackweave.domain.states import CompositionState, Contents, HostState, VolumeState
from rackweave.store.records.compositions import CompositionRecord, CompositionSummary
from rackweave.store.records.inventory import DeviceRecord, FabricRecord, HostRecord
from rackweave.store.records.reconciler import FabricState
from rackweave.store.records.volumes import VolumeRecord
from rackweave.store.transaction import Tx

Differences = Iterator[FabricDifference]
Subject = FabricRecord | HostRecord | CompositionSummary | VolumeRecord


def page(tx: Tx, who: Principal, reference: str, request: PageRequest) -> FabricDifferencePage:
    who.require(Role.ADMIN)
    state = store.fabric_states.load_whole(tx, lookup.fabric(tx, reference), lock=False)
    found, cursor = store.paging.part(of(tx, state), request)
    return FabricDifferencePage(items=list(found), next_cursor=cursor)


def of(tx: Tx, state: FabricState) -> list[FabricDifference]:
    """The differences on a whole fabric, the disruptive ones first."""
    fabric, hosts, devices = state.fabric, list(state.hosts.values()), list(state.devices.values())
    found = [
        *_of_fabric(fabric),
        *_of_compositions(tx, state),
        *_of_hosts(fabric, hosts, devices),
        *_of_storage(tx, fabric, hosts),
        *_of_queue(tx, fabric),
    ]
    return sorted(found, key=lambda difference: not difference.disruptive)


def _found(
    kind: Kind, subject: Subject, message: str, on_resume: str, disruptive: bool = True
) -> FabricDifference:
    return FabricDifference(
        kind=kind,
        subject=subject.name,
        subject_id=subject.id,
        message=message,
        on_resume=on_resume,
        disruptive=disruptive,
    )


def _of_fabric(fabric: FabricRecord) -> Differences:
    if fabric.error or fabric.discovery_pending:
        why = f"cannot be observed: {fabric.error}" if fabric.error else "is still being observed"
        yield _found(Kind.NOT_OBSERVED, fabric, why, "what is not seen yet is acted on too")


def _of_compositions(tx: Tx, state: FabricState) -> Differences:
    unclaimed = (d for d in state.devices.values() if not (d.node_id or d.built_in))
    hosts = {device.attached_host_id for device in unclaimed}
    with_unclaimed = {node.composition_id for _, node in state.nodes() if node.host_id in hosts}
    for composition in state.compositions:
        for node in composition.nodes:
            if node.fabric_id == state.fabric.id and node.due_at and not node.verify_only:
                message = f"is {composition.state} on {node.host_name}"
                then = _describe_change(composition, node.devices)
                yield _found(Kind.CHANGE_PENDING, composition, message, then)
        if is_degraded := composition.state is CompositionState.DEGRADED:
            repairs, message = composition.wants_repair, f"is degraded: {composition.reason}"
            then = "it is repaired, which moves devices" if repairs else "it stays as it is"
            yield _found(Kind.DEGRADED, composition, message, then, repairs)
        in_doubt = is_degraded or composition.id in with_unclaimed
        if ending := _why_ending(tx, composition, in_doubt):
            then = "it is warned when that is due, and then released"
            yield _found(Kind.EXPIRING, composition, ending, then)


def _why_ending(tx: Tx, composition: CompositionRecord, in_doubt: bool) -> str | None:
    """Why the composition would be released without anyone asking, if that could do harm.

    `in_doubt` means that its host is not as recorded, and so may be doing other work by now.
    """
    end = composition.expires_at
    if composition.state == CompositionState.RELEASING:
        return None
    if end is not None and end <= tx.now:
        return f"had a lease until {end:%F %T} UTC"
    if in_doubt and end is not None:
        return f"is not as recorded, and has a lease until {end:%F %T} UTC"
    if in_doubt and composition.effective_idle_seconds:
        return "is not as recorded, and ends when it is idle"
    return None


def _describe_change(composition: CompositionRecord, devices: Sequence[DeviceRecord]) -> str:
    pooled = [d for d in devices if not d.built_in]
    usable = [d for d in pooled if not d.trouble_on_fabric]
    moves = {
        "attached": [d for d in usable if d.wanted and not d.is_in_place],
        "detached": [d for d in pooled if not d.wanted and d.is_in_place],
        "erased": [d for d in usable if not d.wanted and d.contents == Contents.USED],
    }
    said = [f"{_names(some)} would be {done}" for done, some in moves.items() if some]
    if composition.state == CompositionState.RELEASING:
        said.append("the host would be given up")
    elif composition.tentative:
        said.append("if it cannot be completed it is rolled back, which detaches what it added")
    return "; ".join(said) or "the host's machine would be set up as recorded"


def _names(devices: Sequence[DeviceRecord]) -> str:
    return some_of([device.name for device in devices])


def _of_hosts(
    fabric: FabricRecord, hosts: Sequence[HostRecord], devices: Sequence[DeviceRecord]
) -> Differences:
    unclaimed = defaultdict(list)
    for device in devices:
        if device.node_id is None and not device.built_in:
            unclaimed[device.attached_host_id].append(device)
    for host in hosts:
        if extra := unclaimed[host.id]:
            message = f"has {_names(extra)}, which no composition holds"
            if host.composition_id and fabric.restored_from:
                then = f"releasing {host.composition} would break up what may be a later machine"
                yield _found(Kind.FOREIGN, host, message, f"{then}; forget it if it has ended")
            else:
                yield _found(Kind.FOREIGN, host, message, "they are left alone", False)
        elif host.state == HostState.FOREIGN:
            yield _found(Kind.FOREIGN, host, "is someone else's", "it is left alone", False)
        elif host.state == HostState.FREE and host.machine:
            message = f"is in the machine {host.machine}, which no composition holds"
            then = "it may be given to a new composition"
            yield _found(Kind.UNKNOWN_MACHINE, host, message, then)


def _of_storage(tx: Tx, fabric: FabricRecord, hosts: Sequence[HostRecord]) -> Differences:
    served: dict[str, Sequence[VolumeRecord]] = {}
    for host in hosts:
        if host.serves_volumes and (array := store.arrays.on_host(tx, host.id)):
            served[host.id] = array.volumes
    for volume in (volume for some in served.values() for volume in some):
        if not volume.state.settled:
            then = "it is zeroed" if volume.state == VolumeState.DELETING else "that goes on"
            yield _found(Kind.STORAGE_PENDING, volume, f"is {volume.state}", then)
        elif volume.state != VolumeState.READY:
            then = "a drive that it has lost is replaced by a spare"
            yield _found(Kind.DEGRADED, volume, f"is {volume.state}: {volume.reason}", then)
        for attachment in volume.attachments:
            if store.compositions.get(tx, attachment.composition_id).ended_at:
                message = f"is attached to {attachment.composition}, which has ended"
                yield _found(Kind.STORAGE_PENDING, volume, message, "its hosts are cut off")
            elif not attachment.state.settled:
                message = f"is {attachment.state} for {attachment.composition}"
                yield _found(Kind.STORAGE_PENDING, volume, message, "that goes on")
    if fabric.paused and not fabric.capabilities.simulated:
        for host in hosts:
            yield from _of_agent(tx, host, served.get(host.id, ()))


def _of_agent(tx: Tx, host: HostRecord, served: Sequence[VolumeRecord]) -> Differences:
    """Compare a host's volumes and mounts with the records. Resuming removes any that they lack."""
    if host.storage_found is None:
        if host.portals is not None:
            then = "any volume or mount there that the records lack is stopped"
            yield _found(Kind.NOT_OBSERVED, host, "has not said what storage it has", then)
        return
    mounts = store.volumes.mounts_on_host(tx, host.id)
    for key in sorted({*host.storage_found["volumes"]} - {volume.id for volume in served}):
        then = "it is no longer served, though its data stays on the drives"
        yield _found(Kind.UNKNOWN_STORAGE, host, f"serves the unknown volume {key}", then)
    for key in sorted({*host.storage_found["mounts"]} - {mount.id for mount in mounts}):
        then = "it is unmounted and cut off"
        yield _found(Kind.UNKNOWN_STORAGE, host, f"has the unknown mount {key}", then)
    for volume in served:
        if volume.created and volume.id not in host.storage_found["volumes"]:
            then = "it is served again, if its drives still hold it"
            yield _found(Kind.MISSING_STORAGE, volume, f"is not served by {host.name}", then, False)
    for mount in mounts:
        if mount.mounted and mount.id not in host.storage_found["mounts"]:
            message = f"no longer mounts volume {mount.attachment.volume}"
            then = f"it is mounted again, {mount.attachment.access}"
            yield _found(Kind.MISSING_STORAGE, host, message, then)


def _of_queue(tx: Tx, fabric: FabricRecord) -> Differences:
    for queued in store.queue.waiting(tx) if fabric.paused else ():
        if queued.placement_request and queued.placement_request.fabric in (None, fabric.id):
            yield _found(Kind.QUEUED, queued, "is queued", "it may start on what is free", False)
    for reserved in store.reservations.on_fabric(tx, fabric.id) if fabric.paused else ():
        yield _found(Kind.QUEUED, reserved, "is reserved", "it starts at its time", False)
