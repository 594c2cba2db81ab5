"""Loading and saving the attempts of users' jobs, and reading their one log."""

from collections.abc import Collection

import sqlalchemy as sa

from rackweave.domain.common.pages import PageRequest
from rackweave.domain.jobs import LogLine
from rackweave.store.queries import paging
from rackweave.store.queries.common import Mapper, among
from rackweave.store.queries.jobs.jobs import JOB, JOBS
from rackweave.store.records.jobs import JobRecord
from rackweave.store.records.user_jobs import AttemptRecord
from rackweave.store.tables import job_attempts, jobs, log_lines
from rackweave.store.transaction import Tx

_ATTEMPT = Mapper(AttemptRecord, job_attempts)
_BY_ID = _ATTEMPT.select().where(job_attempts.c.id == sa.bindparam("id"))
_OF_USER_JOBS = (
    JOBS.add_columns(*_ATTEMPT.columns)
    .join(job_attempts, job_attempts.c.id == jobs.c.id)
    .where(among(job_attempts.c.user_job_id, "ids"))
    .order_by(job_attempts.c.number, job_attempts.c.id)
)

save = _ATTEMPT.save


def of_job(tx: Tx, job: JobRecord) -> AttemptRecord:
    attempt = _ATTEMPT.one(tx, _BY_ID, id=job.id)
    attempt.job = job
    return attempt


def started(tx: Tx, user_job_ids: Collection[str]) -> list[AttemptRecord]:
    """The attempts of these jobs that an agent has taken, earliest first."""
    found, split = [], len(JOB.columns)
    query = _OF_USER_JOBS.where(jobs.c.started_at.is_not(None))
    for row in tx.all(query, ids=list(user_job_ids)):
        found.append(attempt := _ATTEMPT.record(row[split:]))
        attempt.job = JOB.record(row[:split])
    return found


def log_page(
    tx: Tx, request: PageRequest, attempt_ids: Collection[str], after: int
) -> tuple[list[LogLine], str | None]:
    """A page of a job's log. Each attempt numbers its lines on from the one before."""
    query = log_lines.select().where(
        log_lines.c.job_id.in_(attempt_ids), log_lines.c.number > after
    )
    rows, cursor = paging.page(tx, query, log_lines.c.number, request)
    return [LogLine.model_validate(row) for row in rows], cursor
