"""Loading and saving users' jobs."""

from collections.abc import Collection
from datetime import datetime

import sqlalchemy as sa

from rackweave.domain.common.ids import is_id
from rackweave.domain.common.pages import PageRequest
from rackweave.domain.identity.access import Scope
from rackweave.domain.states import CompositionState, JobState, UserJobState
from rackweave.store.queries.common import Mapper, among, where
from rackweave.store.queries.inventory.states import constant
from rackweave.store.records.user_jobs import UserJobRecord
from rackweave.store.tables import compositions, jobs, projects, user_jobs
from rackweave.store.tables.columns import UtcTime
from rackweave.store.tables.user_jobs import OUTPUTS_KEPT
from rackweave.store.transaction import Tx

_JOB = Mapper(UserJobRecord, user_jobs, project=projects.c.name, composition=compositions.c.name)
_WITH_COMPOSITIONS = user_jobs.outerjoin(compositions)
_JOBS = _JOB.select().select_from(
    _WITH_COMPOSITIONS.join(projects, projects.c.id == user_jobs.c.project_id)
)
_BY_ID = _JOBS.where(user_jobs.c.id == sa.bindparam("id"))
_LOCK = sa.select(user_jobs.c.id).where(user_jobs.c.id == sa.bindparam("id"))
IS_LIVE = user_jobs.c.state.in_([constant(state) for state in UserJobState if not state.settled])
OWNS_COMPOSITION = user_jobs.c.resources.is_not(None)


def _due() -> sa.Select[str]:
    job, attempt, composition = user_jobs.c.state, jobs.c.state, compositions.c.state
    is_changing = composition.in_(
        [constant(state) for state in CompositionState if state.awaits_start or not state.settled]
    )
    is_stopping = job == constant(UserJobState.STOPPING)
    next_try = user_jobs.c.next_try_at
    has_a_step = sa.case(
        (
            attempt == constant(JobState.RUNNING),
            (job == constant(UserJobState.QUEUED))
            | ((composition == constant(CompositionState.DEGRADED)) & ~jobs.c.cancelling),
        ),
        # It waits its turn behind other work, on a composition that is not its own.
        (
            (attempt == constant(JobState.QUEUED)) & ~OWNS_COMPOSITION,
            composition == constant(CompositionState.DEGRADED),
        ),
        (is_changing, is_stopping & ~OWNS_COMPOSITION),
        else_=next_try.is_(None) | (next_try <= sa.bindparam("now", type_=UtcTime)),
    )
    source = _WITH_COMPOSITIONS.outerjoin(jobs, jobs.c.id == user_jobs.c.attempt_id)
    return sa.select(user_jobs.c.id).select_from(source).where(IS_LIVE, has_a_step)


_DUE = _due()

save = _JOB.save


def get(tx: Tx, job_id: str) -> UserJobRecord:
    return _JOB.one(tx, _BY_ID, id=job_id)


def by_ids(tx: Tx, job_ids: Collection[str]) -> list[UserJobRecord]:
    return _JOB.all(tx, _JOBS.where(among(user_jobs.c.id, "ids")), ids=list(job_ids))


def lock(tx: Tx, job_id: str) -> UserJobRecord:
    # Two statements, so that the joined rows too are read after the wait for the lock.
    tx.first(_LOCK.with_for_update(key_share=True), id=job_id)
    return get(tx, job_id)


def latest_named(
    tx: Tx, reference: str, scope: Scope, owner: str | None = None
) -> list[UserJobRecord]:
    """The job with this id, or each project's latest with this name."""
    query = where(_JOBS, (user_jobs.c.project_id, scope))
    if not is_id(reference):
        named = user_jobs.alias()
        latest = sa.select(sa.func.max(named.c.id)).where(named.c.name == reference)
        latest = where(latest, (named.c.owner, owner)).group_by(named.c.project_id)
        query = query.where(user_jobs.c.id.in_(latest))
    return _JOB.named(tx, query, reference)


def page(
    tx: Tx, request: PageRequest, scope: Scope, state: UserJobState | None, owner: str | None
) -> tuple[list[UserJobRecord], str | None]:
    columns = user_jobs.c
    query = where(
        _JOBS, (columns.project_id, scope), (columns.state, state), (columns.owner, owner)
    )
    return _JOB.page(tx, query, request)


def live(tx: Tx) -> list[UserJobRecord]:
    return _JOB.all(tx, _JOBS.where(IS_LIVE))


def count_live(tx: Tx, project_id: str) -> int:
    query = sa.select(sa.func.count()).where(IS_LIVE, user_jobs.c.project_id == project_id)
    return int(tx.one(query)[0])


def are_live(tx: Tx, job_ids: Collection[str]) -> dict[str, bool]:
    """Whether each job has yet to end. An id that names no job is left out."""
    query = sa.select(user_jobs.c.id, user_jobs.c.state).where(among(user_jobs.c.id, "ids"))
    return {key: not state.settled for key, state in tx.all(query, ids=list(job_ids))}


def owning(tx: Tx, composition_id: str) -> UserJobRecord | None:
    """The live job for which this composition was made."""
    its_own = user_jobs.c.composition_id == composition_id
    return _JOB.first(tx, _JOBS.where(IS_LIVE, OWNS_COMPOSITION, its_own))


def due(tx: Tx) -> list[str]:
    """The ids of the jobs that may have a step to take."""
    return sorted(tx.scalars(_DUE, now=tx.now))


def with_outputs_from_before(tx: Tx, before: datetime, most: int) -> list[str]:
    query = sa.select(user_jobs.c.id).where(sa.text(OUTPUTS_KEPT), user_jobs.c.ended_at < before)
    return tx.scalars(query.limit(most))
