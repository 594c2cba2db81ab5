"""Loading and saving jobs and their logs."""

from collections.abc import Sequence

import sqlalchemy as sa

from rackweave.domain.common.pages import PageRequest
from rackweave.domain.hosts.agents import MOST_LOG_LINES
from rackweave.domain.jobs import LogLine
from rackweave.domain.states import CompositionState, JobState
from rackweave.store.queries import paging
from rackweave.store.queries.common import Mapper
from rackweave.store.queries.compositions.compositions import lock as lock_composition
from rackweave.store.queries.inventory.states import constant
from rackweave.store.records.jobs import JobRecord
from rackweave.store.tables import compositions, jobs, log_lines, nodes, projects
from rackweave.store.transaction import Tx

JOB = Mapper(
    JobRecord,
    jobs,
    composition=compositions.c.name,
    project=projects.c.name,
    project_id=projects.c.id,
)
JOBS = JOB.select().select_from(jobs.join(compositions).join(projects))

_BY_ID = JOBS.where(jobs.c.id == sa.bindparam("id"))
_IS_QUEUED = jobs.c.state == constant(JobState.QUEUED)
_IS_UNFINISHED = _IS_QUEUED | (jobs.c.state == constant(JobState.RUNNING))
_OF_COMPOSITION = jobs.c.composition_id == sa.bindparam("composition_id")
# Ordering by the plain key could make the database walk that index, through all past jobs.
_IN_ORDER = jobs.c.id + ""
_UNFINISHED = JOBS.where(_IS_UNFINISHED).order_by(_IN_ORDER)
_UNFINISHED_OF = _UNFINISHED.where(_OF_COMPOSITION)
_FIRST_UNFINISHED = _UNFINISHED_OF.with_only_columns(jobs.c.id).limit(1)
_COUNT_UNFINISHED = sa.select(sa.func.count()).where(_OF_COMPOSITION, _IS_UNFINISHED)
_NEXT_QUEUED = (
    JOBS.join(nodes, nodes.c.composition_id == jobs.c.composition_id)
    .where(nodes.c.host_id == sa.bindparam("host_id"))
    .where(jobs.c.all_nodes | (nodes.c.id == jobs.c.node_id))
    .where(_IS_QUEUED, compositions.c.state == constant(CompositionState.READY))
    .order_by(_IN_ORDER)
    .limit(1)
)
_INSERT_LINE = log_lines.insert().inline()

save = JOB.save


def find(tx: Tx, job_id: str) -> JobRecord | None:
    return JOB.first(tx, _BY_ID, id=job_id)


def get(tx: Tx, job_id: str) -> JobRecord:
    return JOB.one(tx, _BY_ID, id=job_id)


def lock(tx: Tx, job: JobRecord) -> JobRecord:
    """Lock the job's composition, and reload the job.

    A job changes only under that lock, so that a release cannot miss a job that is starting.
    """
    lock_composition(tx, job.composition_id)
    return get(tx, job.id)


def all_unfinished(tx: Tx) -> list[JobRecord]:
    return JOB.all(tx, _UNFINISHED)


def unfinished(tx: Tx, composition_id: str) -> list[JobRecord]:
    return JOB.all(tx, _UNFINISHED_OF, composition_id=composition_id)


def count_unfinished(tx: Tx, composition_id: str) -> int:
    return int(tx.one(_COUNT_UNFINISHED, composition_id=composition_id)[0])


def is_first_in_line(tx: Tx, job: JobRecord) -> bool:
    """Whether every earlier job of its composition has ended."""
    return tx.scalars(_FIRST_UNFINISHED, composition_id=job.composition_id) == [job.id]


def next_queued(tx: Tx, host_id: str) -> JobRecord | None:
    """The oldest queued job that needs this host, if the host's composition is ready."""
    return JOB.first(tx, _NEXT_QUEUED, host_id=host_id)


def append_log(tx: Tx, job: JobRecord, texts: Sequence[str]) -> None:
    """Add lines to the log. The caller must then save the job.

    A benchmark's log keeps its first lines. A user's job may run for weeks, and keeps its last.
    """
    last = job.log_lines + len(texts) if job.user_job_id else MOST_LOG_LINES
    lines = [
        {"job_id": job.id, "number": number, "time": tx.now, "text": text}
        for number, text in zip(range(job.log_lines + 1, last + 1), texts, strict=False)
    ]
    tx.run_many(_INSERT_LINE, lines)
    job.log_lines += len(lines)
    if lines and job.log_lines > MOST_LOG_LINES:
        is_old = log_lines.c.number <= job.log_lines - MOST_LOG_LINES
        tx.run(log_lines.delete().where(log_lines.c.job_id == job.id, is_old))


def log_page(
    tx: Tx, request: PageRequest, job_id: str, after: int
) -> tuple[list[LogLine], str | None]:
    query = log_lines.select().where(log_lines.c.job_id == job_id, log_lines.c.number > after)
    rows, cursor = paging.page(tx, query, log_lines.c.number, request)
    return [LogLine.model_validate(row) for row in rows], cursor
