"""Changes to a trial's records. The caller has locked the fabric, and then saves the trial."""

from collections.abc import Mapping, Sequence
from datetime import datetime

from rackweave import store
from rackweave.control.drives import contents
from rackweave.control.events import events
from rackweave.domain.errors import Code, Refusal
from rackweave.domain.inventory.inventory import Capabilities
from rackweave.domain.states import Contents
from rackweave.domain.trials import TrialCheck, TrialOutcome, TrialState
from rackweave.store.outbox import QUEUE, STORAGE, SWEEPS
from rackweave.store.records.inventory import DeviceRecord, FabricRecord, HostRecord
from rackweave.store.records.trials import TrialRecord
from rackweave.store.transaction import Tx

_SEEN = "a host has had it during a trial"


def usable(can: Capabilities, results: Mapping[str, str] | None) -> Capabilities:
    """The capabilities that the driver declares, without those that failed their latest trial."""
    if not results:
        return can
    declared = can.declared
    failed = [n for n, was in results.items() if was == TrialOutcome.FAILED and vars(declared)[n]]
    return declared.model_copy(update=dict.fromkeys(failed, False) | {"ruled_out": failed})


def why_unchecked(now: datetime, host: HostRecord, is_simulated: bool) -> str | None:
    """Why devices may not be moved on the running host. Composing has the same rules."""
    if host.agent_inventory is None or is_simulated:
        return host.lack_of_agent
    if not host.agent_is_online(now):
        return f"the agent of {host.name} is silent; start it, or an admin may ignore it"
    return None


def require_no_trial(tx: Tx, fabric: FabricRecord) -> None:
    if trial := store.trials.under_way(tx, fabric.id):
        message = f"fabric {fabric.name} is in the trial {trial.id}; wait for that, or cancel it"
        raise Refusal(Code.IN_USE, message)


def set_aside(
    tx: Tx, trial_id: str | None, hosts: Sequence[HostRecord], devices: Sequence[DeviceRecord]
) -> None:
    """Keep these parts for a trial, or with None return them to the pool."""
    for host in hosts:
        host.trial_id = trial_id
    for device in devices:
        device.trial_id = trial_id
    store.hosts.save(tx, *hosts)
    store.devices.save(tx, *devices)


def note_exposed(tx: Tx, drives: Sequence[DeviceRecord]) -> None:
    """Hold the blank drives among these, before a host gets the chance to write to them."""
    for drive in drives:
        if drive.contents is Contents.BLANK:
            contents.hold(tx, None, drive, _SEEN)
    store.devices.save(tx, *drives)


def next_check(trial: TrialRecord) -> TrialCheck | None:
    pending = (check for check in trial.checks if check.outcome is TrialOutcome.PENDING)
    return next(pending, None) if trial.state is TrialState.RUNNING else None


def update_check(trial: TrialRecord, name: str, **fields: object) -> None:
    trial.checks = [c.model_copy(update=fields) if c.name == name else c for c in trial.checks]


def conclude_check(
    tx: Tx,
    fabric: FabricRecord,
    trial: TrialRecord,
    check: TrialCheck,
    outcome: TrialOutcome,
    message: str | None,
) -> None:
    """Store a check's outcome. A capability that has failed goes out of use at once."""
    update_check(trial, check.name, outcome=outcome, message=message)
    if check.capability is None or outcome is TrialOutcome.NOT_TRIED:
        return
    before = fabric.trial_results or {}
    fabric.trial_results = {**before, check.capability: outcome}
    fabric.capabilities = usable(fabric.capabilities, fabric.trial_results)
    if outcome is TrialOutcome.FAILED:
        words = f"{check.capability} failed its trial, and is not used: {message}"
        events.record(tx, None, "fabric.capability_failed", fabric, words, trial=trial.id)
    elif before.get(check.capability) == TrialOutcome.FAILED:
        words = f"{check.capability} passed its trial, and is used again"
        events.record(tx, None, "fabric.capability_restored", fabric, words, trial=trial.id)
    store.fabrics.save(tx, fabric)


def warn(trial: TrialRecord, warnings: Sequence[str]) -> None:
    trial.warnings = list(dict.fromkeys([*trial.warnings, *warnings]))[:50]


def stop(trial: TrialRecord, why: str) -> None:
    """Begin no further check. The first reason stands."""
    if trial.state is TrialState.RUNNING:
        trial.state, trial.stop_reason = TrialState.STOPPING, why


def abandon(tx: Tx, fabric: FabricRecord, trial: TrialRecord, why: str) -> None:
    """End a trial without putting anything back. What is still attached becomes `foreign`."""
    trial.is_cancelled, trial.stop_reason = True, why
    if trial.has_changed_parts:
        trial.stop_reason += "; its parts were not put back"
    end(tx, fabric, trial)
    # The stored inventory may be from before the trial's last change.
    fabric.observation_digest, fabric.observe_at = None, tx.now
    store.fabrics.save(tx, fabric)


def end(tx: Tx, fabric: FabricRecord, trial: TrialRecord) -> None:
    """Return the parts to the pool, and finish the report."""
    devices = store.trials.devices_of(tx, trial)
    held = [device.name for device in devices if device.hold_reason == _SEEN]
    warn(trial, [f"{name} is held, because {_SEEN}" for name in held])
    set_aside(tx, None, store.hosts.by_ids(tx, [trial.host_id]), devices)
    for check in trial.checks:
        if check.outcome is TrialOutcome.PENDING:
            why = "the trial stopped early"
            update_check(trial, check.name, outcome=TrialOutcome.NOT_TRIED, message=why)
    failed = [check.name for check in trial.checks if check.outcome is TrialOutcome.FAILED]
    if failed and not trial.stop_reason:
        trial.stop_reason = f"these checks failed: {', '.join(failed)}"
    trial.state = TrialState.FAILED if trial.stop_reason else TrialState.PASSED
    if trial.is_cancelled:
        trial.state = TrialState.CANCELLED
    trial.ended_at = tx.now
    trial.due_at = trial.holdup = trial.task = trial.answer = None
    message = trial.stop_reason or "no check failed"
    events.record(tx, None, f"fabric.trial_{trial.state}", fabric, message, devices, trial=trial.id)
    for topic in (QUEUE, STORAGE, SWEEPS):
        tx.announce(topic)
