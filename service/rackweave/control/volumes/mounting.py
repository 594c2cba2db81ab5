"""Giving attachments their mounts, and deciding their states from those."""

import uuid
from collections.abc import Sequence

from rackweave.control.common.wording import some_of
from rackweave.control.events import events
from rackweave.control.volumes import orders, rules
from rackweave.domain.common.ids import new_id
from rackweave.domain.states import AttachmentState as State
from rackweave.domain.states import VolumeState
from rackweave.store.outbox import Outbox
from rackweave.store.records.compositions import CompositionRecord
from rackweave.store.records.volumes import AttachmentRecord, MountRecord, VolumeRecord


def add_mounts(
    volume: VolumeRecord, attachment: AttachmentRecord, composition: CompositionRecord
) -> None:
    """Give an attachment a mount on each of its hosts. A queued composition has none yet."""
    # A composition that was queued when it was attached could not be checked then.
    if rules.incompatible_host(volume, rules.Consumer.of(composition)):
        attachment.state = State.DETACHING
        return
    attachment.mounts = [
        MountRecord(
            id=new_id("mnt"),
            attachment_id=attachment.id,
            node_id=node.id,
            host_id=node.host.id,
            host=node.host_name,
            secret=str(uuid.uuid4()),
        )
        for index, node in enumerate(composition.nodes)
        if attachment.node in (None, index)
    ]


def update(outbox: Outbox, volume: VolumeRecord, *attachments: AttachmentRecord) -> None:
    for attachment in attachments:
        state = _wanted_state(attachment)
        for mount in attachment.mounts:
            outbox.announce(mount.host_id)
            # A host that was never told the secret has nothing to disconnect.
            if state.leaving and (not mount.granted or mount.host_never_polled):
                attachment.remove_mount(mount)
        _enter(outbox, volume, attachment, *_state_and_reason(volume, attachment, state))


def detach_all(outbox: Outbox, volume: VolumeRecord) -> None:
    """End the attachments without waiting for their hosts, for a volume that is out of reach."""
    for attachment in volume.live_attachments:
        for mount in attachment.mounts:
            outbox.announce(mount.host_id)
        attachment.mounts = ()
        _enter(outbox, volume, attachment, State.DETACHED, None)


def _wanted_state(attachment: AttachmentRecord) -> State:
    """The attachment's state, or `detaching` or `fencing` if its composition is being released."""
    if not attachment.composition_is_ending or attachment.state is State.FENCING:
        return attachment.state
    return State.FENCING if attachment.skips_agents else State.DETACHING


def _state_and_reason(
    volume: VolumeRecord, attachment: AttachmentRecord, state: State
) -> tuple[State, str | None]:
    mounts, filling = attachment.mounts, attachment.filling
    if state.leaving and not mounts:
        return State.DETACHED, None
    if state is State.FENCING:
        return state, f"waiting for {volume.host} to cut off {_hosts(mounts)}"
    if state is State.DETACHING:
        return state, _problems(mounts) or f"waiting for {_hosts(mounts)} to let go of it"
    if not mounts:
        return State.ATTACHING, f"{attachment.composition} has not started"
    if volume.state is VolumeState.UNAVAILABLE:
        return State.ATTACHING, f"volume {volume.name} is unavailable"
    if not all(mount.granted for mount in mounts):
        return State.ATTACHING, f"waiting for {volume.host} to serve it"
    if absent := [mount for mount in mounts if not mount.mounted]:
        return State.ATTACHING, _problems(absent) or f"waiting for {_hosts(absent)} to mount it"
    if filling and filling.problem:
        return State.FAILED, f"copying {attachment.fill_from}: {filling.problem}"
    if attachment.fill and attachment.fill.sha256 is None:
        if old := [mount for mount in mounts if not orders.may_fill(mount)]:
            why = f"waiting for an agent on {_hosts(old)} that keeps projects' data apart"
            return State.FILLING, f"{why}; upgrade it"
        return State.FILLING, None
    return State.ATTACHED, _problems(mounts)


def _hosts(mounts: Sequence[MountRecord]) -> str:
    return some_of([mount.host for mount in mounts])


def _problems(mounts: Sequence[MountRecord]) -> str | None:
    return "; ".join([f"{m.host}: {m.problem}" for m in mounts if m.problem][:3]) or None


def _enter(
    outbox: Outbox,
    volume: VolumeRecord,
    attachment: AttachmentRecord,
    state: State,
    why: str | None,
) -> None:
    if (state, why) != (attachment.state, attachment.reason):
        outbox.announce(attachment.id)
    if state is not attachment.state:
        message = f"{attachment.composition}, {attachment.access}" + (f": {why}" if why else "")
        events.record(outbox, None, f"volume.attachment_{state}", volume, message)
        if state is State.ATTACHED and attachment.fill:
            volume.last_fill = attachment.fill
    attachment.state, attachment.reason = state, why
    attachment.ended_at = outbox.now if state is State.DETACHED else None
