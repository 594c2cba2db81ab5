"""Use cases that create, read, change and delete volumes."""

import math
import uuid
from collections.abc import Collection

from rackweave import store
from rackweave.control.common import lookup
from rackweave.control.inventory import pausing
from rackweave.control.volumes import allocation, arrays, mounting, rules, states, steps
from rackweave.control.volumes.attachments import lock_volume
from rackweave.control.volumes.views import array_view, volume_view
from rackweave.domain.common.ids import new_id
from rackweave.domain.common.pages import PageRequest
from rackweave.domain.errors import Code, Refusal
from rackweave.domain.identity.access import READERS, WRITERS, Principal, Role
from rackweave.domain.states import AttachmentState, VolumeState
from rackweave.domain.volumes.storage_orders import MEMBER_OVERHEAD, VolumeFormat
from rackweave.domain.volumes.volumes import (
    GIB,
    Access,
    ArrayPage,
    Volume,
    VolumePage,
    VolumeSpec,
    VolumeUpdate,
)
from rackweave.placement import striping
from rackweave.store.records.identity import ProjectRecord
from rackweave.store.records.volumes import VolumeRecord
from rackweave.store.transaction import Tx

_MIB = 2**20
_MOST_FABRICS_TRIED = 200
_MOST_REASONS = 5


def create(tx: Tx, who: Principal, spec: VolumeSpec) -> Volume:
    who.require(*([Role.ADMIN] if spec.overwrite or spec.host else WRITERS))
    tx.lock_admission()
    project = lookup.project_for_new_work(tx, who, spec.project)
    if store.volumes.named(tx, spec.name, frozenset([project.id])):
        message = f"project {project.name} already has a volume '{spec.name}'"
        raise Refusal.of_field("name", message, Code.NAME_TAKEN)
    fabric_id = lookup.fabric_id(tx, spec.fabric)
    host = None if spec.host is None else lookup.host(tx, spec.host, fabric_id, "host")
    size = _bytes(spec.size_gib)
    _require_quota(tx, project, size)
    request = allocation.Request(spec.protection, size, spec.drives)
    fabric_id = host.fabric_id if host else fabric_id or _fabric_with_room(tx, who, request)
    fabric = store.fabrics.lock(tx, fabric_id)
    pausing.require_running(fabric)
    layout = allocation.choose(tx, fabric, request, host, who.role is Role.ADMIN)
    array = layout.array or arrays.start(tx, who, fabric, layout.host, layout.new_drives)
    arrays.add_drives(tx, array, layout.new_drives, spec.overwrite)
    store.arrays.save(tx, array)
    volume = VolumeRecord(
        **spec.model_dump(include={"name", "protection", "format", "multi_writer", "overwrite"}),
        id=new_id("vol"),
        project_id=project.id,
        array_id=array.id,
        fabric=fabric.name,
        host=layout.host.name,
        simulated=array.simulated,
        uuid=str(uuid.uuid4()),
        size_bytes=size,
        member_bytes=layout.member_bytes,
        members=layout.members,
        width=spec.drives,
        owner_id=who.account_id,
        owner=who.as_owner,
        created_by=who.name,
        created_at=tx.now,
    )
    what = f"{size / GIB:,g} GiB of {spec.protection} over {len(layout.members)} drives"
    steps.submit(tx, who, volume, "requested", f"asked for {what} on {volume.host}")
    return get(tx, who, volume.id)


def get(tx: Tx, who: Principal, reference: str, project: str | None = None) -> Volume:
    who.require(*READERS)
    return volume_view(tx, lookup.volume(tx, who, reference, project=project))


def page(
    tx: Tx,
    who: Principal,
    request: PageRequest,
    project: str | None,
    fabric: str | None,
    owner: str | None = None,
) -> VolumePage:
    who.require(*READERS)
    name = fabric and lookup.fabric(tx, fabric, "fabric").name
    scope = lookup.scope(tx, who, project)
    found, cursor = store.volumes.page(tx, request, scope, name, lookup.owner(tx, who, owner))
    return VolumePage(items=[volume_view(tx, volume) for volume in found], next_cursor=cursor)


def seal_if(tx: Tx, who: Principal, reference: str, writers: Collection[str]) -> Volume:
    """Seal a volume, unless that would detach a writer whose attachment id is not in `writers`."""
    volume = lock_volume(tx, who, reference, None)
    for attachment in volume.attachments:
        if attachment.access is Access.READ_WRITE and attachment.id not in writers:
            detail = f"{attachment.composition} has since been attached to write; nothing was done"
            raise Refusal(Code.WRONG_STATE, detail)
    return update(tx, who, volume.id, None, VolumeUpdate(sealed=True))


def update(
    tx: Tx, who: Principal, reference: str, project: str | None, asked: VolumeUpdate
) -> Volume:
    volume = lock_volume(tx, who, reference, project)
    who.require_owner_or_lead(volume, volume.name)
    rules.require_live(volume)
    if asked.sealed is not None and asked.sealed != volume.sealed:
        if asked.sealed:
            _detach_writers(volume)
        volume.sealed = asked.sealed
        steps.submit(tx, who, volume, "updated", "sealed" if asked.sealed else "unsealed")
    if asked.size_gib is not None and (size := _bytes(asked.size_gib)) != volume.size_bytes:
        volume = store.volumes.get(tx, volume.id)  # Unsealing it may have changed its state.
        _grow(tx, volume, size)
        steps.submit(tx, who, volume, "updated", f"asked to grow it to {size / GIB:,g} GiB")
    return get(tx, who, volume.id)


def delete(tx: Tx, who: Principal, reference: str, project: str | None, abandon: bool) -> Volume:
    """Start deleting a volume; safe to repeat. `abandon` does so without its unreachable host."""
    who.require(*([Role.ADMIN] if abandon else WRITERS))
    volume = lock_volume(tx, who, reference, project)
    who.require_owner_or_lead(volume, volume.name)
    if volume.array_id is None:
        if volume.ended_at is None:
            states.end(tx, who, volume)
            store.volumes.save(tx, volume)
        return volume_view(tx, volume)
    # A volume is abandoned when its host is gone, and then a fence can never be confirmed.
    users = [a for a in volume.attachments if not (abandon and a.state is AttachmentState.FENCING)]
    if users:
        names = ", ".join(attachment.composition for attachment in users[:5])
        raise Refusal(Code.IN_USE, f"volume {volume.name} is attached to {names}; detach it first")
    if volume.sealed and not abandon:
        raise Refusal(Code.WRONG_STATE, f"volume {volume.name} is sealed; unseal it to delete it")
    if abandon:
        _abandon(tx, volume.array_id, volume.id)
    volume.state = VolumeState.DELETING
    message = "asked to delete it" + (", without its host" if abandon else "")
    steps.submit(tx, who, volume, "delete_requested", message)
    return get(tx, who, volume.id)


def array_page(tx: Tx, who: Principal, request: PageRequest, fabric: str | None) -> ArrayPage:
    who.require(*READERS)
    found, cursor = store.arrays.page(tx, request, lookup.fabric_id(tx, fabric))
    return ArrayPage(items=[array_view(a) for a in found if a.drives], next_cursor=cursor)


def _bytes(gib: float) -> int:
    return math.ceil(gib * GIB / _MIB) * _MIB


def _fabric_with_room(tx: Tx, who: Principal, request: allocation.Request) -> str:
    """The first fabric in which the volume fits. None is locked, so the caller chooses again."""
    fabrics, _ = store.fabrics.page(tx, PageRequest(_MOST_FABRICS_TRIED))
    # A simulated volume holds no data, so on a site with real hardware it must be asked for.
    fabrics = [fabric for fabric in fabrics if not fabric.capabilities.simulated] or fabrics
    if len(fabrics) == 1:
        return fabrics[0].id
    reasons, shortages = [], []
    for fabric in fabrics:
        try:
            pausing.require_running(fabric)
            allocation.choose(tx, fabric, request, None, who.role is Role.ADMIN)
        except Refusal as refusal:
            reasons.append(refusal.detail)
            shortages += refusal.facts.get("shortages", [])
        else:
            return fabric.id
    detail = "; ".join(["no fabric has room for it", *reasons[:_MOST_REASONS]])
    raise Refusal(Code.INSUFFICIENT_CAPACITY, detail, shortages=shortages[:_MOST_REASONS])


def _require_quota(tx: Tx, project: ProjectRecord, more: int) -> None:
    quota, held = project.volume_quota_gib, store.volumes.bytes_of(tx, project.id)
    if quota is not None and held + more > _bytes(quota):
        raise Refusal(
            Code.QUOTA_EXCEEDED,
            f"wanted {more / GIB:,g} GiB more, but project {project.name} has a quota of "
            f"{quota:,g} GiB for volumes, and holds {held / GIB:,g}",
        )


def _detach_writers(volume: VolumeRecord) -> None:
    for writer in volume.attachments:
        if writer.access is Access.READ_WRITE and not writer.state.leaving:
            if writer.fill and writer.fill.sha256 is None:
                why = f"the copy of {writer.fill_from} is not whole"
                raise Refusal(Code.WRONG_STATE, f"{why}; wait, or detach {writer.composition}")
            writer.state = AttachmentState.DETACHING


def _grow(tx: Tx, volume: VolumeRecord, size: int) -> None:
    if size < volume.size_bytes:
        message = f"it has {volume.size_bytes / GIB:,g}, and cannot shrink"
        raise Refusal.of_field("size_gib", message)
    if volume.sealed or volume.state is not VolumeState.READY or volume.array_id is None:
        state = "sealed" if volume.sealed else volume.state
        raise Refusal(Code.WRONG_STATE, f"volume {volume.name} is {state}, and cannot grow")
    if volume.format is VolumeFormat.EXT4 and volume.attachments:
        raise Refusal(Code.IN_USE, f"volume {volume.name} can grow only while it is not attached")
    _require_quota(tx, store.projects.get(tx, volume.project_id), size - volume.size_bytes)
    free, width = allocation.free_bytes(store.arrays.load(tx, volume.array_id)), len(volume.members)
    # The free bytes allow for the overhead of a further member, which growing does not add.
    most = volume.member_bytes + min(free.get(key or "", 0) for key in volume.members)
    most += 0 if volume.simulated else MEMBER_OVERHEAD
    if (each := striping.member_bytes(volume.protection, size, width)) > most:
        largest = striping.size_from(volume.protection, most, width) // GIB
        message = f"a volume grows on the drives that it has, and these can hold {largest:,} GiB"
        raise Refusal(Code.INSUFFICIENT_CAPACITY, message)
    volume.size_bytes, volume.member_bytes = size, each


def _abandon(tx: Tx, array_id: str, volume_id: str) -> None:
    """Count a volume as destroyed, although its host is gone and cannot confirm that."""
    array = store.arrays.load_for_update(tx, array_id)
    if array is None or array.composition.ended_at:
        return
    host, volume = array.node.host, next(v for v in array.volumes if v.id == volume_id)
    if array.simulated or host.agent_is_online(tx.now):
        message = f"{host.name} can be reached, so delete {volume.name} in the usual way"
        raise Refusal(Code.WRONG_STATE, message)
    mounting.detach_all(tx, volume)
    volume.destroyed = True
    if all(other.destroyed for other in array.volumes):
        array.composition.ignore_agent = True
        array.node.make_due(tx.now)
    else:
        for key in array.drives.keys() & set(volume.members):
            array.update_drive(key, lost="holds an abandoned volume")
    steps.save(tx, array)
