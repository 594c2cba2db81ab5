"""Changing what a composition is heading for: a new shape, a rollback, or its release.

Requests and the reconciler both use these functions. They change only the record, which the
caller has locked and then saves.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from datetime import datetime, timedelta
from typing import Any

from rackweave.control.common.wording import some_of
from rackweave.control.events import events
from rackweave.control.scheduling.planning import Choice
from rackweave.domain.common.ids import new_id
from rackweave.domain.compositions.shapes import Shape
from rackweave.domain.errors import Code, Refusal
from rackweave.domain.identity.access import Principal
from rackweave.domain.inventory.inventory import Capabilities, DeviceKind
from rackweave.domain.states import CompositionState, NodePhase, move
from rackweave.store.outbox import STORAGE, Outbox
from rackweave.store.records.compositions import CompositionRecord
from rackweave.store.records.identity import ProjectRecord
from rackweave.store.records.inventory import DeviceRecord


def new(
    now: datetime, who: Principal, name: str, project: ProjectRecord, shape: Shape, **settings: Any
) -> CompositionRecord:
    """Make the record of a new composition. It holds nothing, and is `queued` until `start`."""
    return CompositionRecord(
        id=new_id("cmp"),
        name=name,
        project_id=project.id,
        project=project.name,
        drive_grace_seconds=project.drive_grace_seconds,
        idle_limit_seconds=project.idle_limit_seconds,
        shape=shape,
        owner_id=who.account_id or None,
        owner=who.as_owner,
        created_by=who.name,
        created_at=now,
        updated_at=now,
        progressed_at=now,
        **settings,
    )


def start(now: datetime, composition: CompositionRecord, choice: Choice) -> None:
    """Give a waiting composition the hosts and devices that were chosen, and start its lease."""
    for chosen in choice.nodes:
        composition.add_node(chosen.host, chosen.fabric)
    claim(composition, choice)
    composition.reason = composition.waits_for = composition.expected_start = None
    if composition.lease_seconds:
        start = composition.starts_at or now  # A reservation that starts late still ends on time.
        composition.expires_at = start + timedelta(seconds=composition.lease_seconds)
    if composition.lease_seconds or composition.idle_seconds:
        composition.review_at = now
    begin_change(now, composition)


def claim(composition: CompositionRecord, choice: Choice) -> None:
    """Make the chosen devices the wanted ones. The others stay claimed, in case of a rollback."""
    by_host = {chosen.host.id: chosen.devices for chosen in choice.nodes}
    for node in composition.nodes:
        chosen = {device.id: device for device in by_host[node.host.id]}
        for device in node.devices:
            device.wanted = chosen.pop(device.id, None) is not None
        for device in chosen.values():
            node.claim(device, composition)


def begin_change(
    now: datetime,
    composition: CompositionRecord,
    state: CompositionState = CompositionState.COMPOSING,
) -> None:
    """Hand every node to the reconciler, to make the fabric match the claims as they now are."""
    _begin_generation(now, composition, state)
    for node in composition.nodes:
        # A rollback cannot bring back a device that is lost, so that does not count.
        wanted = [d for d in node.devices if d.wanted and (d.is_in_place or not d.trouble)]
        node.p2p = p2p_for(composition.shape, node.capabilities, wanted)
        node.verify_only = False
        node.enter(NodePhase.CHANGING, now)


def begin_verification(now: datetime, composition: CompositionRecord) -> None:
    """Have the hosts check the devices that they have. The fabric is left as it is."""
    _begin_generation(now, composition, CompositionState.COMPOSING)
    composition.ignore_agent = composition.rolled_back = False
    composition.reason = None
    for node in composition.nodes:
        node.verify_only = True
        node.enter(NodePhase.VERIFYING, now)


def _begin_generation(
    now: datetime, composition: CompositionRecord, state: CompositionState
) -> None:
    composition.state = move(composition.state, state)
    composition.generation += 1
    composition.progressed_at = composition.updated_at = now
    for node in composition.nodes:
        node.verified = node.p2p_checked = False
        node.holdup = node.last_failure = node.task = node.answer = None
        node.attempts = 0


def p2p_for(shape: Shape, fabric: Capabilities, devices: Iterable[DeviceRecord]) -> bool:
    """Whether to switch peer-to-peer on. The fabric has no say over built-in GPUs."""
    gpus = sum(device.kind is DeviceKind.GPU and not device.built_in for device in devices)
    return gpus >= 2 and shape.p2p is not False and fabric.p2p


def needs_power_cycle(composition: CompositionRecord, is_release: bool = False) -> bool:
    """Whether moving devices would switch a host off. Refuses if that has not been allowed."""
    for node in composition.nodes:
        if not node.host.can_hot_plug(composition.capabilities_for(node, is_release)):
            if not composition.allow_power_cycle:
                message = f"{node.host_name} cannot hot-plug, so this needs allow_power_cycle"
                raise Refusal(Code.WRONG_STATE, message)
            return True
    return False


def release(outbox: Outbox, composition: CompositionRecord, reason: str | None = None) -> None:
    """Begin to give everything back. The caller stops the composition's jobs."""
    for node in composition.nodes:
        node.warnings = []
    for device in composition.devices:
        device.wanted = device.committed = False
    composition.tentative = composition.rolled_back = False
    composition.reason = reason
    composition.review_at = composition.expected_start = None
    begin_change(outbox.now, composition, CompositionState.RELEASING)
    outbox.announce(STORAGE)


def roll_back(outbox: Outbox, composition: CompositionRecord, why: str) -> None:
    """Go back to the last shape that was reached. A new composition has none, and so fails."""
    undone = [device for device in composition.devices if device.wanted != device.committed]
    events.record(outbox, None, "composition.rolling_back", composition, why, undone)
    if composition.committed_shape is None:
        release(outbox, composition, why)
    else:
        for device in composition.devices:
            device.wanted = device.committed
        composition.shape, composition.tentative = composition.committed_shape, False
        composition.reason = f"the change was rolled back: {why}"
        begin_change(outbox.now, composition)
    composition.rolled_back = True


def record_request(
    outbox: Outbox,
    who: Principal | None,
    action: str,
    composition: CompositionRecord,
    before: Collection[str] = (),
) -> None:
    """Record an event that says which devices the composition is now heading for.

    `before` has the ids of those that it was heading for until now.
    """
    nodes = composition.nodes
    kinds = Counter(device.kind for device in nodes[0].devices if device.wanted)
    what = ", ".join(f"{count} {kind}" for kind, count in kinds.items())
    where = nodes[0].host_name if len(nodes) == 1 else f"each of {len(nodes)} hosts"
    devices = {node.host_name: [d.name for d in node.devices if d.wanted] for node in nodes}
    changed = [device for device in composition.devices if device.wanted != (device.id in before)]
    message = f"asked for {what} on {where}"
    if before and changed:
        message += f": {_describe_exchange(changed)}"
    events.record(outbox, who, action, composition, message, changed, devices=devices)
    if composition.attachments or composition.serves_volumes:
        outbox.announce(STORAGE)


def _describe_exchange(changed: Sequence[DeviceRecord]) -> str:
    gained = some_of([device.name for device in changed if device.wanted])
    lost = some_of([device.name for device in changed if not device.wanted])
    if gained and lost:
        return f"{gained} in place of {lost}"
    return f"adding {gained}" if gained else f"giving up {lost}"
