"""Queueing jobs, stopping them, and recording how they end."""

from collections.abc import Sequence
from datetime import datetime

from rackweave import store
from rackweave.control.events import events
from rackweave.control.notifications import messages
from rackweave.domain.errors import Code, Refusal
from rackweave.domain.hosts.agents import LONGEST_LOG_LINE
from rackweave.domain.identity.access import Principal
from rackweave.domain.jobs import Cause, JobKind
from rackweave.domain.states import CompositionState, JobState, move
from rackweave.store.outbox import SWEEPS
from rackweave.store.records.compositions import CompositionRecord, NodeRecord
from rackweave.store.records.jobs import JobRecord
from rackweave.store.transaction import Tx

_MOST_UNFINISHED = 1000


def choose_nodes(composition: CompositionRecord, index: int | None) -> list[NodeRecord]:
    """The nodes for a new job: the one at `index`, or else all of them."""
    if composition.state not in (CompositionState.COMPOSING, CompositionState.READY):
        message = f"{composition.name} is {composition.state}"
        if composition.state is CompositionState.DEGRADED:
            message += f" ({composition.reason}); repair or resize it first"
        raise Refusal.of_field("composition", message, Code.WRONG_STATE)
    nodes = composition.nodes
    if index is not None and index >= len(nodes):
        raise Refusal.of_field("node", f"{composition.name} has nodes 0 to {len(nodes) - 1}")
    return nodes if index is None else [nodes[index]]


def enqueue(
    tx: Tx,
    who: Principal,
    composition: CompositionRecord,
    nodes: Sequence[NodeRecord],
    *,
    job_id: str,
    kind: JobKind,
    title: str,
    timeout_seconds: int,
    user_job_id: str | None = None,
) -> JobRecord:
    """Queue a job on a composition that the caller has locked."""
    if store.jobs.count_unfinished(tx, composition.id) >= _MOST_UNFINISHED:
        message = f"{composition.name} already has {_MOST_UNFINISHED:,} {kind}s waiting"
        raise Refusal.of_field("composition", message, Code.IN_USE)
    job = JobRecord(
        id=job_id,
        kind=kind,
        user_job_id=user_job_id,
        composition_id=composition.id,
        node_id=nodes[0].id,
        all_nodes=len(nodes) > 1,
        hosts=[node.host_name for node in nodes],
        host_ids=[node.host.id for node in nodes],
        timeout_seconds=timeout_seconds,
        owner_id=who.account_id or None,  # The server itself has no account.
        owner=who.as_owner,
        created_by=who.name,
        created_at=tx.now,
        composition=composition.name,
        project=composition.project,
        project_id=composition.project_id,
    )
    store.jobs.save(tx, job)
    record_event(tx, who, job, "queued", f"{title} on {composition.name}")
    tx.announce(job.host_ids[0])
    return job


def record_event(tx: Tx, who: Principal | None, job: JobRecord, verb: str, message: str) -> None:
    if job.user_job_id is None:
        events.record(tx, who, f"{job.kind}.{verb}", job, message)
    else:
        tx.announce(SWEEPS)  # The user's job takes a step, and records its own events.


def hosts_without_an_agent(nodes: Sequence[NodeRecord], now: datetime) -> list[str]:
    return [
        node.host_name
        for node in nodes
        if not (node.loaded_host and node.loaded_host.agent_is_online(now))
    ]


def cancel(tx: Tx, who: Principal, job: JobRecord) -> None:
    """Cancel a job that the caller has locked. This is safe to repeat."""
    if job.state in (JobState.SUCCEEDED, JobState.FAILED):
        raise Refusal(Code.WRONG_STATE, f"{job.title} has already {job.state}")
    stop(tx, who, job, f"cancelled by {who.name}")


def cancel_if_queued(tx: Tx, who: Principal, job_id: str, why: str) -> bool:
    job = store.jobs.lock(tx, store.jobs.get(tx, job_id))
    if is_queued := job.state is JobState.QUEUED:
        finish(tx, who, job, JobState.CANCELLED, why)
    return is_queued


def cancel_or_refuse(
    tx: Tx, who: Principal | None, composition: CompositionRecord, done: str, force: bool
) -> None:
    """Refuse to take devices from a running job or, with `force`, cancel the job.

    `done` is what happens to the composition, such as "released".
    """
    for job in store.jobs.unfinished(tx, composition.id) if composition.has_jobs else ():
        if job.state is not JobState.RUNNING or job.cancelling:
            continue
        if not force or who is None:
            message = f"{composition.name} is running {job.title}"
            raise Refusal(Code.IN_USE, f"{message}; cancel it, or pass force=true")
        if composition.owner is None:  # Every member may change it, but not stop another's run.
            who.require_owner_or_lead(job, f"the running {job.title}")
        stop(tx, who, job, f"composition {composition.name} was {done} by force by {who.name}")


def stop_all(
    tx: Tx, who: Principal | None, composition: CompositionRecord, why: str | None = None
) -> None:
    """Cancel all the jobs of a locked composition. The default reason is its release."""
    given_up = filter(None, (f"composition {composition.name} was given up", composition.reason))
    why = why or ": ".join(given_up)
    for job in store.jobs.unfinished(tx, composition.id) if composition.has_jobs else ():
        stop(tx, who, job, why)


def cancel_all_after_restore(tx: Tx, why: str) -> None:
    """Cancel every unfinished job, since a rerun could format someone else's drive."""
    for job in store.jobs.all_unfinished(tx):
        store.runners.delete(tx, *store.runners.of_job(tx, job.id))
        finish(tx, None, job, JobState.CANCELLED, why)


def stop(tx: Tx, who: Principal | None, job: JobRecord, why: str) -> None:
    """Cancel a locked job, unless it has ended or is already stopping."""
    if job.state is JobState.QUEUED:
        finish(tx, who, job, JobState.CANCELLED, why)
    elif job.state is JobState.RUNNING and not job.cancelling:
        # It stays `running` until the agent confirms, since only then are its devices out of use.
        job.cancelling, job.reason = True, why
        store.jobs.save(tx, job)
        record_event(tx, who, job, "cancel_requested", why)


def fail(job: JobRecord, cause: Cause, why: str) -> None:
    """Record one node's failure, which stops the others. An earlier cancel takes precedence."""
    if job.cancelling and job.cause is None:
        return
    if job.cause is not None:
        # The first node to report may only have lost its peer, so later reasons are kept too.
        cause = cause if job.cause is Cause.ERROR else job.cause
        why = f"{job.reason}; {why}"[: 2 * LONGEST_LOG_LINE]
    job.cancelling, job.cause, job.reason = True, cause, why


def finish(
    tx: Tx, who: Principal | None, job: JobRecord, state: JobState, reason: str | None
) -> None:
    job.state, job.reason, job.ended_at = move(job.state, state), reason, tx.now
    store.jobs.save(tx, job)
    record_event(tx, who, job, state, reason or state)
    has_outcome = job.started_at is not None or state is JobState.FAILED
    # A user's job and a sweep each tell once, at their own end.
    if has_outcome and not job.user_job_id and not store.sweeps.is_a_point(tx, job.id):
        messages.run_ended(tx, job)
    tx.announce(SWEEPS)
    tx.topics.update(job.host_ids)  # Their next job may be waiting for this one to end.
