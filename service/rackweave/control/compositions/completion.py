"""Deciding a composition's state once its nodes have settled. The caller saves the record."""

from rackweave.control.common.wording import join_some
from rackweave.control.drives import keeping
from rackweave.control.events import events
from rackweave.control.volumes import composition_checks as volume_checks
from rackweave.domain.states import CompositionState, NodePhase, move
from rackweave.store.outbox import QUEUE, STORAGE, SWEEPS, Outbox
from rackweave.store.records.compositions import CompositionRecord


def conclude(outbox: Outbox, composition: CompositionRecord) -> None:
    """If every node has settled, make the composition ready, degraded, released or failed."""
    if any(node.phase is not NodePhase.SETTLED for node in composition.nodes):
        return
    if composition.state is CompositionState.RELEASING:
        end(outbox, composition, composition.reason)
        return
    if composition.tentative:
        _commit_shape(composition)
        if shrunk := [n for n in composition.nodes if any(d.is_leaving for d in n.devices)]:
            for node in shrunk:
                node.enter(NodePhase.CLEANING, outbox.now)
            return
    rollback_reason = composition.reason if composition.rolled_back else None
    faults = _assess(composition)
    state = CompositionState.DEGRADED if faults else CompositionState.READY
    _enter(outbox, composition, state, "; ".join(filter(None, (rollback_reason, faults))) or None)
    if composition.idle_limit_seconds:
        composition.review_at = outbox.now  # Its idle time counts from here.


def _commit_shape(composition: CompositionRecord) -> None:
    """Commit the new shape, which frees the devices that were kept for a rollback."""
    for device in composition.devices:
        device.committed = device.wanted
    keeping.note_taken_back(composition.devices)
    composition.tentative, composition.committed_shape = False, composition.shape


def end(outbox: Outbox, composition: CompositionRecord, reason: str | None) -> None:
    """Mark a composition with no devices left as released or failed, and free its hosts."""
    state = CompositionState.FAILED if composition.rolled_back else CompositionState.RELEASED
    _enter(outbox, composition, state, reason)
    composition.ended_at = outbox.now
    for node in composition.nodes:
        node.phase = NodePhase.SETTLED  # From any phase, when an admin ends it in the records only.
        node.host_id = node.fabric_id = node.due_at = node.holdup = None


def reassess(outbox: Outbox, composition: CompositionRecord) -> None:
    """Move a settled composition between `ready` and `degraded`. No device is touched."""
    if composition.state not in (CompositionState.READY, CompositionState.DEGRADED):
        return
    faults = _assess(composition)
    if faults and not (composition.reason or "").endswith(faults):
        _enter(outbox, composition, CompositionState.DEGRADED, faults)
        # This fault is new, so an automatic repair may be tried even if the last one failed.
        composition.rolled_back = False
    elif not faults and composition.state is CompositionState.DEGRADED:
        _enter(outbox, composition, CompositionState.READY, None)


def _assess(composition: CompositionRecord) -> str:
    """Note whether peer-to-peer is all that the composition has lost, and return its faults."""
    faults = _other_faults(composition)
    # It goes with a lost host or GPU, and is then no fault of its own.
    intact = (n for n in composition.nodes if all(d.is_in_place for d in n.devices))
    without = [n.host.name for n in intact if n.p2p and not n.host.p2p and not n.host.trouble]
    composition.lost_only_p2p = bool(without) and not faults
    return join_some([*(f"peer-to-peer is off on {host}" for host in without), *faults], most=10)


def _other_faults(composition: CompositionRecord) -> list[str]:
    found = [why for node in composition.nodes if (why := node.host.trouble)]
    for device in composition.devices:
        if why := device.trouble:
            found.append(f"{device.name} {why}")
        elif device.is_leaving:
            found.append(f"{device.name} could not be detached")
        elif not device.is_in_place:
            found.append(f"{device.name} was detached by someone else")
    return [*found, *dict.fromkeys(volume_checks.faults(composition))]


def _enter(
    outbox: Outbox, composition: CompositionRecord, state: CompositionState, reason: str | None
) -> None:
    composition.state = move(composition.state, state)
    composition.reason, composition.updated_at = reason, outbox.now
    events.record(outbox, None, f"composition.{state}", composition, reason or state)
    if state in (CompositionState.READY, CompositionState.DEGRADED):
        composition.placement_request = None  # So its owner hears only once that the wait is over.
    for node in composition.nodes:
        outbox.announce(node.host.id)  # Its agent may have a job to start, or files to remove.
    for topic in (SWEEPS, QUEUE, STORAGE):
        outbox.announce(topic)
