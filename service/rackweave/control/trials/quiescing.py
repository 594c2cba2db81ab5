"""Having the agent of a trial's host let go of devices, as it does for a composition."""

import time
from collections.abc import Collection, Mapping, Sequence
from datetime import UTC, datetime

from rackweave.control.hosts import tasks
from rackweave.control.trials import progress
from rackweave.control.trials.shared_lease import Run, Stop
from rackweave.domain.common.ids import new_id
from rackweave.domain.hosts.host_checks import ExpectedDevice, HostAction, HostAnswer, HostTask
from rackweave.store.records.inventory import DeviceRecord, FabricRecord
from rackweave.store.records.trials import TrialRecord
from rackweave.store.transaction import Tx

_SILENT_SECONDS = 2


def needs_agent(run: Run) -> bool:
    """Whether the host's agent must be asked. Raises `Stop` if no device may be moved.

    This waits for a silent agent, since the host may be starting after a power cycle.
    """
    began = time.monotonic()
    while not (trial := run.trial()).ignore_agent:
        host, _ = run.shared.parts(trial)
        if (why := progress.why_unchecked(datetime.now(UTC), host, trial.simulated)) is None:
            return host.agent_inventory is not None and not trial.simulated
        is_overdue = time.monotonic() - began > run.shared.settings.compose_timeout_seconds
        if host.lack_of_agent or is_overdue:
            raise Stop(why)
        with run.waiting_because(why):
            run.shared.wait(_SILENT_SECONDS)
    return False


def let_go(run: Run, attached: Sequence[DeviceRecord], leaving: Collection[str], p2p: bool) -> None:
    """Return when the devices with the refs `leaving` may be detached. Otherwise raise `Stop`."""
    if not any(device.ref in leaving for device in attached):
        return
    trial = run.trial()

    def task(action: HostAction, found: Mapping[str, list[str]]) -> HostTask:
        devices = [
            ExpectedDevice(
                id=d.id,
                name=d.name,
                kind=d.kind,
                serial=d.serial,
                identities=[d.known_identity] if d.known_identity else found.get(d.id, []),
                leaving=action is HostAction.QUIESCE and d.ref in leaving,
            )
            for d in attached
        ]
        baseline = None if trial.baseline is None else list(trial.baseline)
        return HostTask(
            id=new_id("tsk"), action=action, devices=devices, baseline=baseline, p2p=p2p
        )

    # The host must have finished taking a device in before it can let go of it.
    if (answer := _ask(run, verify := task(HostAction.VERIFY, {}))) is None:
        return
    # Such a problem is the host's or a card's, and so rules out none of the fabric's capabilities.
    verdict = tasks.verdict_of(verify, answer)
    notes = [f"on {trial.host}: {each}" for each in (verdict.summary, *verdict.warnings) if each]
    run.write(lambda _, __, trial: progress.warn(trial, notes))

    quiesce = task(HostAction.QUIESCE, {f.device_id: f.identities for f in answer.findings})
    if (answer := _ask(run, quiesce)) and (refusal := tasks.verdict_of(quiesce, answer).summary):
        raise Stop(f"{trial.host} cannot let go: {refusal}")


def _ask(run: Run, task: HostTask) -> HostAnswer | None:
    """Give the agent a task, and wait for its answer. None if an admin has it ignored."""

    def give(tx: Tx, _: FabricRecord, trial: TrialRecord) -> None:
        trial.task, trial.answer = task, None
        tx.announce(trial.host_id)

    run.write(give)
    host, began, seconds = run.trial().host, time.monotonic(), 0.01
    with run.waiting_because(f"waiting for {host} to {task.action} its devices"):
        while needs_agent(run):
            if answer := run.trial().answer:
                run.note_time(f"{task.action} on the host", began)
                return answer
            if time.monotonic() - began > run.shared.settings.compose_timeout_seconds:
                raise Stop(f"the agent of {host} does not answer")
            run.shared.wait(seconds := min(2 * seconds, 0.5))
    return None
