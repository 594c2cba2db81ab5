"""Use cases that pause and resume a fabric, and that correct its records while it is paused."""

from datetime import datetime

from rackweave import store
from rackweave.control.common import lookup
from rackweave.control.compositions import completion, intent
from rackweave.control.compositions.views import load_view
from rackweave.control.drives import contents, deadlines
from rackweave.control.events import events
from rackweave.control.inventory import fabric_differences, pausing
from rackweave.control.jobs import jobs
from rackweave.control.trials import progress
from rackweave.control.volumes import steps as array_steps
from rackweave.domain.compositions.compositions import Composition
from rackweave.domain.errors import Code, Refusal
from rackweave.domain.identity.access import Principal, Role
from rackweave.domain.states import CompositionState, Contents, can_move
from rackweave.store.outbox import QUEUE, STORAGE, SWEEPS
from rackweave.store.records.compositions import CompositionRecord
from rackweave.store.records.inventory import FabricRecord
from rackweave.store.records.reconciler import FabricState
from rackweave.store.transaction import Tx


def pause(
    tx: Tx, who: Principal | None, fabric: FabricRecord, backup_of: datetime | None = None
) -> None:
    """Pause a locked fabric. The caller then requests a discovery, which stops any worker."""
    if backup_of and (trial := store.trials.under_way(tx, fabric.id)):
        # Its parts may have been given to someone since, so it must not take them back.
        progress.abandon(tx, fabric, trial, "a backup was restored")
        store.trials.save(tx, trial)
    state = store.fabric_states.load_whole(tx, fabric)
    fabric.paused, fabric.restored_from = True, backup_of
    pausing.park_nodes(state)
    for host in state.hosts.values():
        host.storage_found = None
    # A mock's drives are stored in the database, and so were restored along with it.
    if backup_of and not (fabric.driver == "mock" and fabric.capabilities.simulated):
        # Since the backup, any drive may have been given to another project and written to.
        for drive in (device for device in state.devices.values() if device.stores_data):
            contents.mark_unknown(
                tx, drive, "it may have been used since the backup that was restored"
            )
    store.fabric_states.save(tx, state)
    why = f"restored from a backup of {backup_of:%F %T} UTC" if backup_of else "paused"
    events.record(tx, who, "fabric.paused", fabric, why)


def resume(tx: Tx, who: Principal, fabric: FabricRecord, force: bool) -> None:
    """Resume a locked fabric. After a restore, disruptive differences need `force`."""
    state = store.fabric_states.load_whole(tx, fabric)
    if fabric.restored_from is not None and not force:
        _require_harmless(tx, state)
    fabric.paused, fabric.restored_from = False, None
    for device in state.devices.values():
        deadlines.restart_grace(tx, device)
    for _, node in state.nodes():
        if node.due_at is not None:
            node.due_at, node.holdup, node.attempts = tx.now, None, 0
    checked = {host.composition_id for host in state.hosts.values() if host.agent_inventory}
    for composition in state.compositions:
        # The pause counts against no time-out, and a lease that ended in it gets a new warning.
        composition.progressed_at, composition.notices = tx.now, None
        composition.review_at = (
            tx.now if composition.expires_at or composition.effective_idle_seconds else None
        )
        is_ready = composition.state is CompositionState.READY
        if is_ready and composition.id in checked and not fabric.capabilities.simulated:
            intent.begin_verification(tx.now, composition)  # Its host may have been rebooted.
    store.fabric_states.save(tx, state)
    events.record(tx, who, "fabric.resumed", fabric, "resumed" + (", by force" if force else ""))
    for topic in (QUEUE, STORAGE, SWEEPS, *(host.id for host in state.hosts.values())):
        tx.announce(topic)


def _require_harmless(tx: Tx, state: FabricState) -> None:
    if found := [each for each in fabric_differences.of(tx, state) if each.disruptive]:
        more = f" (and {len(found) - 1} more)" if found[1:] else ""
        raise Refusal(
            Code.WRONG_STATE,
            f"fabric {state.fabric.name} was restored from a backup, and {found[0].subject} "
            f"{found[0].message}: on resuming, {found[0].on_resume}{more}. Deal with its "
            "differences, or pass force=true",
        )


def preview_forgetting(tx: Tx, who: Principal, reference: str) -> list[str]:
    """Refuse if `forget` would. Otherwise list the volumes that would be forgotten too."""
    who.require(Role.ADMIN)
    composition = store.compositions.load(tx, lookup.composition(tx, who, reference).id)
    _require_forgettable(composition)
    array = store.arrays.on_host(tx, composition.nodes[0].host.id)
    return sorted(
        f"{volume.name} (project {store.projects.get(tx, volume.project_id).name})"
        for volume in (array.volumes if array else ())
    )


def _require_forgettable(composition: CompositionRecord) -> None:
    if composition.ended_at is not None or not composition.nodes:
        message = f"composition {composition.name} is {composition.state}, and holds nothing"
        raise Refusal(Code.WRONG_STATE, message)
    for node in composition.nodes:
        if not node.fabric_is_paused:
            message = f"fabric {node.fabric_name} is not paused; pause it, or release as usual"
            raise Refusal(Code.WRONG_STATE, message)


def forget(tx: Tx, who: Principal, reference: str, project: str | None) -> Composition:
    """End a composition in the records only. What it has on the fabric becomes `foreign`."""
    who.require(Role.ADMIN)
    found = lookup.composition(tx, who, reference, project=project)
    tx.lock_admission()
    composition = store.compositions.load_for_update(tx, found.id)
    _require_forgettable(composition)
    jobs.cancel_or_refuse(tx, who, composition, "forgotten", force=False)
    why = f"forgotten by {who.name}; nothing was detached or erased"
    events.record(tx, who, "composition.forgotten", composition, why, composition.devices)
    if array := store.arrays.on_host(tx, composition.nodes[0].host.id):
        array_steps.end(tx, who, array)
    if can_move(composition.state, CompositionState.RELEASING):
        intent.release(tx, composition, why)
        jobs.stop_all(tx, who, composition)
    for node in composition.nodes:
        for device in list(node.devices):
            if device.contents is Contents.USED:
                contents.hold(tx, who, device, "its composition was forgotten before it was erased")
            node.free(device)
    composition.rolled_back = False
    completion.end(tx, composition, why)
    store.compositions.save(tx, composition)
    return load_view(tx, composition.id)
