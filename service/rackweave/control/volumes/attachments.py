"""Use cases that attach volumes and detach them."""

from collections.abc import Iterator, Sequence

from rackweave import store
from rackweave.control.common import lookup
from rackweave.control.events import events
from rackweave.control.volumes import mounting, rules, steps
from rackweave.control.volumes.views import attachment_view
from rackweave.domain.common.ids import new_id
from rackweave.domain.common.pages import PageRequest
from rackweave.domain.errors import Code, Refusal
from rackweave.domain.identity.access import READERS, WRITERS, Principal, belongs_to_another
from rackweave.domain.states import AttachmentState, CompositionState, can_move
from rackweave.domain.volumes.storage_orders import VolumeFormat
from rackweave.domain.volumes.volumes import (
    Access,
    Attachment,
    AttachmentPage,
    AttachmentSpec,
    VolumeRequest,
)
from rackweave.store.outbox import STORAGE
from rackweave.store.records.compositions import CompositionRecord
from rackweave.store.records.volumes import AttachmentRecord, VolumeRecord
from rackweave.store.transaction import Tx

_MOST_ON_A_COMPOSITION = 32


def lock_volume(tx: Tx, who: Principal, reference: str, project: str | None) -> VolumeRecord:
    """Load a volume in order to change it. The admission lock guards all volumes."""
    who.require(*WRITERS)
    tx.lock_admission()
    return lookup.volume(tx, who, reference, project=project)


def attach(
    tx: Tx, who: Principal, reference: str, project: str | None, spec: AttachmentSpec
) -> Attachment:
    volume = lock_volume(tx, who, reference, project)
    found = lookup.composition(tx, who, spec.composition, "composition", volume.project_id)
    composition = store.compositions.load_for_update(tx, found.id)
    who.require_owner_or_lead(composition, composition.name)
    if sum(not each.ended_at for each in composition.attachments) >= _MOST_ON_A_COMPOSITION:
        raise Refusal(Code.IN_USE, f"{composition.name} has {_MOST_ON_A_COMPOSITION} volumes")
    return attachment_view(_attach(tx, who, volume, composition, spec, named=False))


def attach_named(
    tx: Tx, who: Principal, composition: CompositionRecord, asked: Sequence[VolumeRequest]
) -> None:
    """Attach the volumes that a new composition names. The caller has locked admission."""
    for volume, access in resolve(tx, who, composition.project_id, asked):
        spec = AttachmentSpec(composition=composition.id, access=access)
        _attach(tx, who, volume, composition, spec, named=True)


def resolve(
    tx: Tx, who: Principal, project_id: str, asked: Sequence[VolumeRequest]
) -> Iterator[tuple[VolumeRecord, Access]]:
    """Look up the volumes that a request names."""
    seen = set()
    for index, request in enumerate(asked):
        field = f"volumes[{index}].volume"
        volume = lookup.volume(tx, who, request.volume, field, project_id)
        if volume.id in seen:
            raise Refusal.of_field(field, f"{volume.name} is named twice")
        seen.add(volume.id)
        yield volume, request.access


def get(tx: Tx, who: Principal, volume: str, reference: str, project: str | None) -> Attachment:
    who.require(*READERS)
    return attachment_view(_find(tx, lookup.volume(tx, who, volume, project=project), reference))


def page(
    tx: Tx, who: Principal, request: PageRequest, volume: str, project: str | None
) -> AttachmentPage:
    who.require(*READERS)
    attached = lookup.volume(tx, who, volume, project=project)
    found, cursor = store.volumes.attachment_page(tx, request, attached)
    return AttachmentPage(items=list(map(attachment_view, found)), next_cursor=cursor)


def detach(
    tx: Tx, who: Principal, volume: str, reference: str, project: str | None, fence: bool
) -> Attachment:
    """Start detaching or fencing an attachment. This is safe to repeat."""
    attached = lock_volume(tx, who, volume, project)
    attachment = _find(tx, attached, reference)
    if not _may_detach(tx, who, attached, attachment):
        raise belongs_to_another(attached.name, attached.owner)
    state = AttachmentState.FENCING if fence else AttachmentState.DETACHING
    if attachment.state not in (state, AttachmentState.FENCING, AttachmentState.DETACHED):
        attachment.state, attachment.reason = state, None
        if store.compositions.get(tx, attachment.composition_id).state is CompositionState.RESERVED:
            attachment.named = False  # Otherwise it would fail at its start, with no warning.
        message = f"asked to {'fence' if fence else 'detach'} {attachment.composition}"
        steps.submit(tx, who, attached, "detach_requested", message)
    return attachment_view(store.volumes.attachment(tx, attachment.id))


def detachable(tx: Tx, who: Principal, volume: str) -> set[str]:
    """The ids of the volume's attachments that the caller may detach."""
    who.require(*READERS)
    found = lookup.volume(tx, who, volume)
    return {each.id for each in found.attachments if _may_detach(tx, who, found, each)}


def _may_detach(tx: Tx, who: Principal, volume: VolumeRecord, attachment: AttachmentRecord) -> bool:
    """The volume's owner may, and so may the composition's."""
    if who.may_change(volume.project_id, volume.owner):
        return True
    composition = store.compositions.get(tx, attachment.composition_id)
    return who.may_change(composition.project_id, composition.owner)


def _find(tx: Tx, volume: VolumeRecord, reference: str) -> AttachmentRecord:
    if (found := store.volumes.find_attachment(tx, volume, reference)) is None:
        raise Refusal(Code.NOT_FOUND, f"volume {volume.name} is not attached to '{reference}'")
    return found


def _attach(
    tx: Tx,
    who: Principal,
    volume: VolumeRecord,
    composition: CompositionRecord,
    spec: AttachmentSpec,
    named: bool,
) -> AttachmentRecord:
    if not can_move(composition.state, CompositionState.RELEASING):
        raise Refusal(Code.WRONG_STATE, f"composition {composition.name} is {composition.state}")
    if spec.access is Access.READ_WRITE and not who.may_change(volume.project_id, volume.owner):
        detail = f"volume {volume.name} belongs to {volume.owner}; you may attach it read-only"
        raise Refusal(Code.FORBIDDEN, detail)
    rules.require_attachable(volume, rules.Consumer.of(composition), spec.access, spec.node)
    if spec.fill_from is not None:
        if volume.format is not VolumeFormat.EXT4:
            raise Refusal.of_field("fill_from", f"volume {volume.name} is raw, and holds no files")
        if composition.nodes:
            _require_readable(tx, composition, spec.node or 0, spec.fill_from)
    attachment = AttachmentRecord(
        **spec.model_dump(exclude={"composition"}),
        id=new_id("att"),
        volume_id=volume.id,
        volume=volume.name,
        composition_id=composition.id,
        composition=composition.name,
        exclusive=spec.access is Access.READ_WRITE and not volume.multi_writer,
        named=named,
        owner_id=who.account_id or None,
        owner=who.as_owner,
        created_by=who.name,
        created_at=tx.now,
    )
    message = f"asked to attach {composition.name}, {spec.access}"
    events.record(tx, who, "volume.attach_requested", volume, message)
    mounting.add_mounts(volume, attachment, composition)
    mounting.update(tx, volume, attachment)
    store.volumes.save_attachments(tx, attachment)
    for topic in filter(None, (STORAGE, volume.host_id)):
        tx.announce(topic)
    return attachment


def _require_readable(tx: Tx, composition: CompositionRecord, node: int, folder: str) -> None:
    """Refuse early a folder outside the host's data roots. The agent checks this again itself."""
    host = composition.nodes[node].host
    roots = host.data_roots
    if roots is not None and not roots.allow(composition.project, folder):
        raise Refusal.of_field("fill_from", roots.refusal(composition.project, host.name))
