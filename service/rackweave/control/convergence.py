"""Deciding the next step for a node, from stored intent and the latest observation alone.

Nothing here calls a driver or remembers an earlier pass. Each function runs in one
transaction, with the fabric locked and its lease held.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta

from rackweave.control import device_states, events, intent, settling
from rackweave.control.device_states import is_in_place, is_leaving, trouble
from rackweave.domain.inventory import Capabilities
from rackweave.domain.states import CompositionState
from rackweave.drivers import ChangeRefused, DriverError, HostChange
from rackweave.settings import ServerSettings
from rackweave.store import benchmarks, compositions, inventory, tables
from rackweave.store.transaction import Row, Tx

_LONGEST_RETRY_SECONDS = 30


@dataclass(frozen=True)
class Apply:
    node: Row
    generation: int
    change: HostChange


@dataclass(frozen=True)
class Erase:
    node: Row
    device: Row


Step = Apply | Erase


def next_step(
    tx: Tx, fabric_id: str, capabilities: Capabilities, settings: ServerSettings
) -> Step | None:
    """Settle all that the observation allows, up to the first thing that needs the driver."""
    while due := compositions.due_nodes(tx, fabric_id, tx.now, limit=1):
        if step := _advance(tx, due[0], capabilities, settings):
            return step
    return None


def _advance(
    tx: Tx, node: Row, capabilities: Capabilities, settings: ServerSettings
) -> Step | None:
    composition = tx.lock(tables.compositions, node.composition_id)
    host = inventory.host(tx, node.host_id)
    devices = inventory.devices_claimed_by(tx, [node.id])
    if composition.tentative and (obstacle := _obstacle(host, devices)):
        intent.roll_back(tx, composition, obstacle)
        return None

    change = HostChange(
        host=host.ref,
        attach=tuple(d.ref for d in devices if d.wanted and not is_in_place(d) and not trouble(d)),
        detach=tuple(d.ref for d in devices if not d.wanted and is_in_place(d)),
        p2p=node.p2p,
        release=composition.state == CompositionState.RELEASING,
    )
    differs = change.attach or change.detach or (host.p2p != node.p2p and not change.release)
    # Even with no difference the driver is called once: a call that was cut short may have
    # left something that no observation shows, such as an open edit.
    if (differs or not node.applied) and (change.release or not settling.host_trouble(host)):
        job = benchmarks.running_on(tx, node.host_id)
        if job and job.cancelling:
            # It was told to stop, and keeps its devices until it has.
            _postpone(tx, node, f"waiting for benchmark {job.id} to stop", settings)
        elif node.applied:
            stumble(tx, node, "the fabric accepted the change but does not show it", settings)
        else:
            return Apply(node, composition.generation, change)
        return None

    leaving = [device for device in devices if is_leaving(device)]
    for device in leaving:
        if device.needs_erase:
            if (why_not := trouble(device)) is None and capabilities.erase:
                return Erase(node, device)
            _set_aside(tx, device, f"it {why_not}" if why_not else "the fabric cannot erase")
    tx.delete_all(tables.claims, [device.id for device in leaving])
    device_states.restate(tx, [device.id for device in leaving])
    tx.update(tables.nodes, node.id, due_at=None, attempts=0, holdup=None)
    settling.conclude(tx, composition)
    return None


def _obstacle(host: Row, devices: Sequence[Row]) -> str | None:
    """Why a change that is under way can no longer be made."""
    for device in devices:
        if device.wanted and not device.committed and (why := trouble(device)):
            return f"{device.name} {why}"
    return settling.host_trouble(host)


def succeeded(tx: Tx, step: Step) -> None:
    composition = tx.lock(tables.compositions, step.node.composition_id)
    if isinstance(step, Erase):
        tx.update(tables.claims, step.device.id, needs_erase=False)
        events.record(tx, None, "device.erased", step.device, "erased")
    elif step.generation == composition.generation:
        tx.update(tables.nodes, step.node.id, applied=True)


def failed(tx: Tx, step: Step, error: DriverError, settings: ServerSettings) -> None:
    composition = tx.lock(tables.compositions, step.node.composition_id)
    refused = isinstance(error, ChangeRefused)
    if isinstance(step, Erase):
        if refused:
            _set_aside(tx, step.device, str(error))
        else:
            stumble(tx, step.node, f"erasing {step.device.name}: {error}", settings)
    elif step.generation != composition.generation:
        pass  # Nobody wants that change any more, and the new one is already due.
    elif refused and composition.tentative:
        why = f"the fabric refused the change to {step.node.host_name}: {error}"
        intent.roll_back(tx, composition, why)
    else:
        stumble(tx, step.node, str(error), settings)


def stumble(tx: Tx, node: Row, why: str, settings: ServerSettings) -> None:
    """Try again later. A change gives up at its deadline; undoing one never does."""
    composition = tx.lock(tables.compositions, node.composition_id)
    limit = settings.compose_timeout_seconds
    if composition.tentative and tx.now > composition.intended_at + timedelta(seconds=limit):
        intent.roll_back(tx, composition, f"{node.host_name}: not done in {limit:g} s: {why}")
        return
    if why != node.holdup:
        events.record(tx, None, "composition.held_up", composition, f"{node.host_name}: {why}")
    _postpone(tx, node, why, settings)


def _postpone(tx: Tx, node: Row, why: str, settings: ServerSettings) -> None:
    delay = min(settings.retry_seconds * 2 ** min(node.attempts, 20), _LONGEST_RETRY_SECONDS)
    tx.update(
        tables.nodes,
        node.id,
        applied=False,
        attempts=node.attempts + 1,
        holdup=why,
        due_at=tx.now + timedelta(seconds=delay),
    )


def _set_aside(tx: Tx, drive: Row, why: str) -> None:
    """Keep a drive that may hold someone's data out of the pool, until an admin decides."""
    note = f"may hold data; not erased, because {why}"
    tx.update(tables.devices, drive.id, in_service=False, note=note)
    tx.update(tables.claims, drive.id, needs_erase=False)
    events.record(tx, None, "device.updated", drive, f"taken out of service; {note}")
