"""Gives a trial's tasks to the agent of its host, and stores the agent's answers."""

from rackweave import store
from rackweave.domain.hosts.host_checks import HostAnswer, HostTask
from rackweave.store.transaction import Tx


def task_for(tx: Tx, host_id: str) -> HostTask | None:
    trial = store.trials.on_host(tx, host_id)
    return trial.task if trial and not (trial.answer or trial.fabric_is_paused) else None


def take_answer(tx: Tx, host_id: str, answer: HostAnswer) -> None:
    """Store the answer, if it is to the task of a trial. The host's fabric must be locked."""
    trial = store.trials.on_host(tx, host_id)
    if trial and trial.task and trial.task.id == answer.task_id:
        trial.answer = answer
        store.trials.save(tx, trial)
