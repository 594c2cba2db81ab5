"""Use cases for a running job: its agents' reports, and giving up on agents that send none."""

from datetime import UTC, datetime, timedelta

from rackweave import store
from rackweave.control.benchmarks import hooks
from rackweave.control.common.wording import some_of
from rackweave.control.jobs import dispatch, jobs
from rackweave.control.jobs.kinds import hooks_of
from rackweave.control.jobs.listening import Listening
from rackweave.control.user_jobs import hooks as user_jobs
from rackweave.domain.errors import Code, Refusal
from rackweave.domain.hosts.agents import MOST_LOG_LINES, Receipt, Report
from rackweave.domain.identity.access import Principal
from rackweave.domain.jobs import Cause
from rackweave.domain.states import JobState
from rackweave.store.outbox import RECONCILER
from rackweave.store.records.jobs import JobRecord, RunnerRecord
from rackweave.store.transaction import Tx


def record(
    tx: Tx, who: Principal, job_id: str, report: Report, agent_timeout: timedelta
) -> Receipt:
    host_id = dispatch.own_host(who)
    job = store.jobs.find(tx, job_id)
    if job is None or host_id not in job.host_ids:
        raise Refusal(Code.NOT_FOUND, f"this host has no benchmark '{job_id}'")
    job = store.jobs.lock(tx, job)
    runner = store.runners.on_host(tx, host_id)
    if runner is None or runner.job_id != job.id:
        # A user's job has started again by now, and so has no use for a late report.
        if job.cause is Cause.AGENT_LOST and host_id == job.host_ids[0] and not job.user_job_id:
            _record_late(tx, who, job, report)
        return Receipt(stop=True)
    if runner.agent_instance != report.instance:
        return Receipt(stop=True)

    # Not from `tx.now`: the time that we waited for the lock must not count against the agent.
    deadline = datetime.now(UTC) + agent_timeout
    store.hosts.save_agent(tx, host_id, seen_at=tx.now, expires_at=deadline)
    # A job that ignores a stop must not hold its node for ever.
    if not job.should_stop(tx.now) or (job.user_job_id and user_jobs.may_linger(tx, job, report)):
        runner.expires_at = deadline
    lines = report.lines_after(runner.log_lines)
    store.jobs.append_log(tx, job, [job.attribute(line, runner.host_name) for line in lines])
    last_line = report.first_line + len(report.lines) - 1
    runner.log_lines = max(runner.log_lines, last_line)
    if not job.user_job_id:
        runner.log_lines = min(runner.log_lines, MOST_LOG_LINES)
    runner.endpoint = report.prepared or runner.endpoint
    store.runners.save(tx, runner)
    hooks_of(job).record_report(tx, job, host_id, report)

    receipt = Receipt(stop=job.cancelling)
    if report.has_succeeded:
        _end_part(tx, who, job, runner)
    elif report.error is not None:
        if report.cause or not job.cancelling:
            jobs.fail(
                job, report.cause or Cause.ERROR, job.attribute(report.error, runner.host_name)
            )
        _end_part(tx, who, job, runner)
    elif report.prepared is not None and not job.cancelling:
        receipt = _meet(job, store.runners.of_job(tx, job.id))
    store.jobs.save(tx, job)
    if job.user_job_id:
        left = user_jobs.lease_seconds_left(tx, store.compositions.get(tx, job.composition_id))
        return receipt.model_copy(update={"lease_seconds_left": left})
    return receipt


def _meet(job: JobRecord, runners: list[RunnerRecord]) -> Receipt:
    """Build the receipt that tells a node where to meet the others, once all are prepared."""
    # A node whose short script has already ended has no runner, so the runners are not counted.
    # The first node's is always there, since it does not start until the others have reached it.
    if runners[0].rank != 0 or not all(runner.endpoint for runner in runners):
        return Receipt(stop=False)
    too_old = [r.host_name for r in runners if r.endpoint and r.endpoint.key is None]
    if len(too_old) in (0, len(runners)):
        return Receipt(stop=False, meeting=runners[0].endpoint)
    why = f"the agent on {some_of(too_old)} is too old to prove that it is of this run"
    jobs.fail(job, Cause.ERROR, f"{why}; upgrade it")
    return Receipt(stop=True)


def _record_late(tx: Tx, who: Principal, job: JobRecord, report: Report) -> None:
    """Accept the result of a first node whose agent was given up as lost, but has come back."""
    if hooks.has_result(tx, job):
        return
    if not job.all_nodes:  # With several nodes, the count of this one's lines went with its runner.
        store.jobs.append_log(tx, job, report.lines_after(job.log_lines))
        store.jobs.save(tx, job)
    if report.has_succeeded:
        hooks.record_report(tx, job, job.host_ids[0], report, is_late=True)
        if job.state is JobState.FAILED and hooks.has_result(tx, job):
            _succeed(tx, who, job)  # A job that is still running ends with its last part instead.


def give_up_on_silent_agents(tx: Tx, job_id: str, listening: Listening, began: datetime) -> None:
    """End the parts of a job whose reports are overdue, unless the fault may be the server's.

    `began` is when the caller asked for this transaction.
    """
    job = store.jobs.lock(tx, store.jobs.get(tx, job_id))
    listening.note_wait(began)  # If we waited long for the lock, a report may be waiting for it.
    timeout = listening.agent_timeout
    for runner in store.runners.of_job(tx, job.id):
        could_hear = tx.now - listening.since(job.host_ids[runner.rank]) > timeout
        if runner.expires_at >= tx.now or not could_hear:
            continue
        is_online = runner.agent_expires_at is not None and runner.agent_expires_at > tx.now
        should_stop = job.should_stop(tx.now)
        if is_online and not should_stop and runner.agent_instance is None:
            # The agent has not asked for work yet. It may still be deleting many staged files.
            runner.expires_at = tx.now + timeout
            store.runners.save(tx, runner)
            continue
        if not (is_online and should_stop):
            silence = f"no word for {timeout.total_seconds():g} s"
            jobs.fail(job, Cause.AGENT_LOST, f"the agent on {runner.host_name} was lost: {silence}")
        elif not job.cancelling:
            why = f"timed out after {job.timeout_seconds} s, and its processes did not end"
            jobs.fail(job, Cause.TIMED_OUT, why)
        _end_part(tx, None, job, runner)
    store.jobs.save(tx, job)


def _succeed(tx: Tx, who: Principal | None, job: JobRecord) -> None:
    jobs.finish(tx, who, job, JobState.SUCCEEDED, None)
    hooks_of(job).succeeded(tx, job)


def _end_part(tx: Tx, who: Principal | None, job: JobRecord, runner: RunnerRecord) -> None:
    """End one node's part of a job. If it was the last part, end the job too."""
    store.runners.delete(tx, runner)
    store.due_work.make_due(tx, node_id=runner.node_id)  # A detach may be waiting for this.
    tx.announce(RECONCILER)
    if store.runners.of_job(tx, job.id):
        return
    if hooks_of(job).has_result(tx, job):
        _succeed(tx, who, job)  # Even if it was being cancelled, since its result is complete.
    elif job.cancelling:
        jobs.finish(tx, who, job, JobState.FAILED if job.cause else JobState.CANCELLED, job.reason)
    else:
        job.cause = Cause.ERROR
        jobs.finish(tx, who, job, JobState.FAILED, "no node had a result")
