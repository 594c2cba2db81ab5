"""Use cases for users' jobs. They record intent, and `steps.py` carries it out."""

from rackweave import store
from rackweave.control.common import lookup
from rackweave.control.events import events
from rackweave.control.jobs import jobs
from rackweave.control.user_jobs import hooks, locked_job, outputs, uploads, views
from rackweave.control.user_jobs.folder import JobFolder
from rackweave.control.user_jobs.locked_job import LockedJob
from rackweave.domain.common.pages import PageRequest
from rackweave.domain.errors import Code, Refusal
from rackweave.domain.identity.access import READERS, WRITERS, Principal
from rackweave.domain.jobs import LogPage
from rackweave.domain.states import UserJobState
from rackweave.domain.user_jobs.user_jobs import Job, JobPage, JobSpec, Program, Resources
from rackweave.store.outbox import SWEEPS
from rackweave.store.records.compositions import CompositionRecord
from rackweave.store.records.sweeps import SweepRecord
from rackweave.store.records.user_jobs import UserJobRecord
from rackweave.store.transaction import Tx

_MOST_LIVE = 1000


def create(
    tx: Tx,
    who: Principal,
    folder: JobFolder,
    job_id: str,
    spec: JobSpec,
    sweep: SweepRecord | None = None,
) -> Job:
    """Queue a job. Its variables have been saved under `job_id`, or are those of its sweep."""
    who.require(*WRITERS)
    tx.lock_admission()
    composition = _to_run_on(tx, who, spec)
    in_project = composition.project_id if composition else spec.project
    project = lookup.project_for_new_work(tx, who, in_project)
    if store.user_jobs.count_live(tx, project.id) >= _MOST_LIVE:
        message = f"project {project.name} already has {_MOST_LIVE:,} jobs that have not ended"
        raise Refusal(Code.IN_USE, message)
    resources = spec.model_dump(mode="json", include={*Resources.model_fields}, exclude_unset=True)
    job = UserJobRecord(
        id=job_id,
        name=spec.name or "job",
        project_id=project.id,
        project=project.name,
        program=Program(**spec.model_dump(include={*Program.model_fields})),
        resources=None if composition else resources,
        code=spec.code,
        code_file_id=uploads.use(tx, folder, project.id, spec.code).id,
        variables=sweep.program.variables if sweep and sweep.program else spec.variable_names(),
        sweep_id=sweep.id if sweep else None,
        owner_id=who.account_id,
        owner=who.as_owner,
        created_by=who.name,
        created_at=tx.now,
    )
    if composition:
        job.composition_id, job.composition = composition.id, composition.name
    else:
        locked_job.compose(tx, who, job, spec.starts_at)
    if spec.resume is not None:
        outputs.start_with_those_of(tx, who, job, spec.resume)
    store.user_jobs.save(tx, job)
    events.record(tx, who, "job.queued", job, f"{spec.script} on {job.composition}")
    tx.announce(SWEEPS)
    return views.job_view(tx, job)


def _to_run_on(tx: Tx, who: Principal, spec: JobSpec) -> CompositionRecord | None:
    """The composition that the request names, if a job can run on it."""
    if spec.composition is None:
        return None
    found = lookup.composition(tx, who, spec.composition, "composition", spec.project)
    (composition,) = store.compositions.with_nodes(tx, found)
    who.require_owner_or_lead(composition, composition.name)
    jobs.choose_nodes(composition, None)
    if why := hooks.refusing_hosts(composition, spec.image):
        raise Refusal.of_field("composition", why, Code.WRONG_STATE)
    return composition


def get(tx: Tx, who: Principal, reference: str) -> Job:
    who.require(*READERS)
    return views.job_view(tx, lookup.user_job(tx, who, reference))


def page(
    tx: Tx,
    who: Principal,
    request: PageRequest,
    project: str | None,
    state: UserJobState | None,
    owner: str | None,
) -> JobPage:
    who.require(*READERS)
    scope, person = lookup.scope(tx, who, project), lookup.owner(tx, who, owner)
    found, cursor = store.user_jobs.page(tx, request, scope, state, person)
    return JobPage(items=views.job_views(tx, found), next_cursor=cursor)


def log_page(tx: Tx, who: Principal, request: PageRequest, reference: str, after: int) -> LogPage:
    who.require(*READERS)
    attempts = store.attempts.started(tx, [lookup.user_job(tx, who, reference).id])
    lines, cursor = store.attempts.log_page(tx, request, [each.id for each in attempts], after)
    purged_at = attempts[-1].job.log_purged_at if attempts else None
    return LogPage(items=lines, next_cursor=cursor, purged_at=purged_at)


def cancel(tx: Tx, who: Principal, reference: str) -> Job:
    """Cancel a job; safe to repeat. One that is already stopping keeps its outcome."""
    who.require(*WRITERS)
    locked = LockedJob(tx, lookup.user_job(tx, who, reference).id)
    job = locked.job
    who.require_owner_or_lead(job, f"job {job.name}")
    if job.state in (UserJobState.SUCCEEDED, UserJobState.FAILED):
        raise Refusal(Code.WRONG_STATE, f"job {job.id} has already {job.state}")
    locked.cancel(who, f"cancelled by {who.name}")
    return views.job_view(tx, job)


def cancel_if_queued(tx: Tx, who: Principal, job_id: str, why: str) -> bool:
    locked = LockedJob(tx, job_id)
    has_started = locked.attempt is not None and locked.attempt.job.started_at is not None
    if is_queued := locked.job.state is UserJobState.QUEUED and not has_started:
        locked.cancel(who, why)
    return is_queued


def cancel_all_after_restore(tx: Tx, why: str) -> None:
    """End every live job without releasing its composition, which an admin must judge."""
    for job in store.user_jobs.live(tx):
        job.state = job.outcome = job.outcome or UserJobState.CANCELLED
        job.reason = job.reason if job.state is not UserJobState.CANCELLED else why
        job.holdup = job.waiting_since = job.attempt_id = job.code_file_id = None
        job.ended_at = tx.now
        store.user_jobs.save(tx, job)
        events.record(tx, None, f"job.{job.state}", job, job.reason or why)
