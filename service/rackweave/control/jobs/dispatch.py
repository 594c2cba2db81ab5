"""Use cases for an idle agent: checking in, and taking its host's next job."""

from datetime import timedelta
from typing import Any

from rackweave import store
from rackweave.control.benchmarks import hooks
from rackweave.control.identity import access
from rackweave.control.jobs import jobs
from rackweave.control.jobs.kinds import hooks_of
from rackweave.control.user_jobs import hooks as user_jobs
from rackweave.domain.hosts.agents import Work, WorkRequest
from rackweave.domain.identity.access import Principal, Role
from rackweave.domain.jobs import Cause
from rackweave.domain.states import JobState, move
from rackweave.store.records.jobs import JobRecord, RunnerRecord
from rackweave.store.transaction import Stale, Tx

_NO_AGENT = ""


def own_host(who: Principal) -> str:
    """The id of the calling agent's host. Any other caller is refused."""
    who.require(Role.AGENT)
    assert who.host_id is not None, "an agent's token always has a host"
    return who.host_id


def check_in(tx: Tx, who: Principal, request: WorkRequest, agent_timeout: timedelta) -> None:
    facts = request.model_dump(
        include={"data_roots", "project_data_roots", "allows_jobs", "runs_images"}
    )
    heard_from(tx, own_host(who), request.version, agent_timeout, **facts)


def heard_from(tx: Tx, host_id: str, version: str, agent_timeout: timedelta, **facts: Any) -> None:
    """Note that the agent is alive, and will be heard from again within `agent_timeout`."""
    facts |= {"version": version, "seen_at": tx.now, "expires_at": tx.now + agent_timeout}
    store.hosts.save_agent(tx, host_id, **facts)


def has_news(tx: Tx, who: Principal, request: WorkRequest) -> bool:
    """Whether the agent has a job to take, or holds files of a composition that has left."""
    access.require_unrevoked(tx, who)
    host = store.hosts.get(tx, own_host(who))
    if request.keeps_files_of and request.keeps_files_of != host.composition_id:
        return True
    return bool(host.composition_id and _next_job(tx, host.id, request.instance))


def take_work(
    tx: Tx, who: Principal, request: WorkRequest, agent_timeout: timedelta, most_output_bytes: int
) -> Work:
    access.require_unrevoked(tx, who)
    host = store.hosts.get(tx, own_host(who))
    seen = _next_job(tx, host.id, request.instance) if host.composition_id else None
    if seen is None:
        return Work(assignment=None, composition_id=host.composition_id)
    store.compositions.lock(tx, seen.composition_id)
    job = _next_job(tx, host.id, request.instance)
    if job is None or job.id != seen.id:
        raise Stale("the queue moved before it was locked")
    if job.state is JobState.QUEUED:
        _start(tx, who, job, agent_timeout)
    if (runner := store.runners.on_host(tx, host.id)) is None:  # The job could not start.
        return Work(assignment=None, composition_id=job.composition_id)
    if job.user_job_id and (why := user_jobs.refusing_agent(tx, job, request, runner.host_name)):
        # Another node has started it, and this agent has since been replaced. Its part times out.
        jobs.fail(job, Cause.AGENT_LOST, why)
        runner.agent_instance = _NO_AGENT
        store.jobs.save(tx, job)
        store.runners.save(tx, runner)
        return Work(assignment=None, composition_id=job.composition_id)
    runner.agent_instance = request.instance
    if not job.should_stop(tx.now):
        runner.expires_at = tx.now + agent_timeout
    store.runners.save(tx, runner)
    if job.user_job_id:
        assignment = user_jobs.assignment(tx, job, runner, most_output_bytes)
    else:
        assignment = hooks.assignment(tx, job, runner)
    return Work(assignment=assignment, composition_id=job.composition_id)


def _next_job(tx: Tx, host_id: str, instance: str) -> JobRecord | None:
    if runner := store.runners.on_host(tx, host_id):
        # Another node's agent has started the job, or this one never got the reply that gave it.
        is_ours = runner.agent_instance in (None, instance)
        return store.jobs.get(tx, runner.job_id) if is_ours else None
    job = store.jobs.next_queued(tx, host_id)
    return job if job and _can_start(tx, job) else None


def _can_start(tx: Tx, job: JobRecord) -> bool:
    if job.all_nodes and not store.jobs.is_first_in_line(tx, job):
        return False
    composition = store.compositions.load(tx, job.composition_id)
    if composition.paused_fabric or hooks_of(job).waits_for(tx, job, composition):
        return False
    # On several nodes, every agent must be online and must have asked for work at least once.
    return not job.all_nodes or (
        not jobs.hosts_without_an_agent(composition.nodes, tx.now)
        and all(node.host.data_roots is not None for node in composition.nodes)
    )


def _start(tx: Tx, who: Principal, job: JobRecord, agent_timeout: timedelta) -> None:
    composition = store.compositions.load(tx, job.composition_id)
    if obstacle := hooks_of(job).prepare(tx, job, composition):
        job.cause = Cause.ERROR if obstacle.state is JobState.FAILED else None
        jobs.finish(tx, who, job, obstacle.state, obstacle.reason)
        return
    job.state, job.started_at = move(job.state, JobState.RUNNING), tx.now
    store.jobs.save(tx, job)
    deadline = tx.now + agent_timeout
    runners = [
        RunnerRecord(
            node_id=n.id, host_name=n.host_name, job_id=job.id, rank=i, expires_at=deadline
        )
        for i, n in enumerate(job.nodes_in(composition))
    ]
    store.runners.save(tx, *runners)
    where = f"{len(job.hosts)} hosts" if job.all_nodes else job.hosts[0]
    jobs.record_event(tx, who, job, "running", f"started on {where}")
    tx.topics.update(job.host_ids)
