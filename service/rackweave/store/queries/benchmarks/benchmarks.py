"""Loading and saving benchmarks."""

from collections.abc import Iterator
from dataclasses import dataclass

import sqlalchemy as sa

from rackweave.domain.benchmarks.workloads import Workload
from rackweave.domain.common.pages import PageRequest
from rackweave.domain.identity.access import Scope
from rackweave.domain.states import JobState
from rackweave.store.queries import paging
from rackweave.store.queries.common import Mapper, where
from rackweave.store.queries.jobs.jobs import JOB, JOBS
from rackweave.store.records.benchmarks import BenchmarkRecord
from rackweave.store.records.jobs import JobRecord
from rackweave.store.tables import baselines, benchmarks, compositions, jobs, sweep_points
from rackweave.store.transaction import Row, Tx

_BENCHMARK = Mapper(
    BenchmarkRecord,
    benchmarks,
    is_baseline=sa.exists().where(baselines.c.benchmark_id == benchmarks.c.id),
)
_HAS_ID = benchmarks.c.id == sa.bindparam("id")
_WITHOUT_JOB = _BENCHMARK.select().where(_HAS_ID)
_WITH_JOBS = JOBS.add_columns(*_BENCHMARK.columns).join(benchmarks, benchmarks.c.id == jobs.c.id)
_BY_ID = _WITH_JOBS.where(_HAS_ID)
# A result holds its loss curve and its whole composition, so only a few are loaded at once.
_AT_A_TIME = 50

save = _BENCHMARK.save


@dataclass(frozen=True)
class Filter:
    scope: Scope = None
    composition_id: str | None = None
    sweep_id: str | None = None
    state: JobState | None = None
    workload: Workload | None = None
    behind: bool | None = None
    owner: str | None = None
    composition_name: str | None = None


def find(tx: Tx, benchmark_id: str) -> BenchmarkRecord | None:
    row = tx.first(_BY_ID, id=benchmark_id)
    return None if row is None else _record(row)


def get(tx: Tx, benchmark_id: str) -> BenchmarkRecord:
    return _record(tx.one(_BY_ID, id=benchmark_id))


def of_job(tx: Tx, job: JobRecord) -> BenchmarkRecord:
    benchmark = _BENCHMARK.one(tx, _WITHOUT_JOB, id=job.id)
    benchmark.job = job
    return benchmark


def _record(row: Row) -> BenchmarkRecord:
    benchmark = _BENCHMARK.record(row[len(JOB.columns) :])
    benchmark.job = JOB.record(row[: len(JOB.columns)])
    return benchmark


def page(tx: Tx, request: PageRequest, only: Filter) -> tuple[list[BenchmarkRecord], str | None]:
    behind = sa.func.coalesce(benchmarks.c.standing["behind"].as_boolean(), False)
    query = where(
        _WITH_JOBS,
        (compositions.c.project_id, only.scope),
        (jobs.c.owner, only.owner),
        (jobs.c.composition_id, only.composition_id),
        (compositions.c.name, only.composition_name),
        (jobs.c.state, only.state),
        (benchmarks.c.parameters["workload"].as_string(), only.workload),
        (behind, only.behind),
    )
    if only.sweep_id is not None:
        own = sa.select(sweep_points.c.benchmark_id).where(sweep_points.c.sweep_id == only.sweep_id)
        query = query.where(jobs.c.id.in_(own))
    rows, cursor = paging.page(tx, query, jobs.c.id, request)
    return [_record(row) for row in rows], cursor


def each(tx: Tx, only: Filter) -> Iterator[BenchmarkRecord]:
    return paging.each(lambda request: page(tx, request, only), _AT_A_TIME)
