"""What a point runs: one of our benchmarks, or the sweep's script as a user's job."""

from typing import NamedTuple

from rackweave import store
from rackweave.control.benchmarks import benchmarks
from rackweave.control.benchmarks.views import benchmark_view
from rackweave.control.user_jobs import user_jobs
from rackweave.control.user_jobs.folder import JobFolder
from rackweave.control.user_jobs.views import job_view
from rackweave.domain.benchmarks.benchmarks import Benchmark, BenchmarkSpec
from rackweave.domain.benchmarks.reports import Figures
from rackweave.domain.common.ids import new_id
from rackweave.domain.compositions.shapes import Shape
from rackweave.domain.identity.access import Principal
from rackweave.domain.jobs import Cause
from rackweave.domain.states import JobState, PointState, UserJobState
from rackweave.domain.user_jobs.user_jobs import Job, JobSpec
from rackweave.experiments import figures, scripts
from rackweave.store.records.sweeps import PointRecord, SweepRecord
from rackweave.store.transaction import Tx


class Outcome(NamedTuple):
    """How a point's run ended."""

    state: PointState
    words: str | None
    """Its figure if it succeeded, and otherwise the reason."""
    shape: Shape | None = None
    """The shape that it was measured on, if the run recorded that."""
    deserves_retry: bool = False
    has_lost_its_lease: bool = False


def start(
    tx: Tx, who: Principal, folder: JobFolder, sweep: SweepRecord, point: PointRecord
) -> None:
    """Queue the point's run on the sweep's composition. The caller saves the point."""
    shared = {"composition": sweep.composition_id, "timeout_seconds": sweep.setup.timeout_seconds}
    if sweep.program is None:
        spec = BenchmarkSpec(**point.parameters, **shared, workload=point.coordinates.workload)
        point.benchmark_id = benchmarks.create(tx, who, spec).id
        return
    # A restart would resume from a checkpoint, and so time only a part of the work. The sweep
    # tries again instead, with a new job and an empty output folder.
    script = sweep.program.model_dump(exclude={"volume", "variables"})
    job = JobSpec(**script, **shared, name=f"{sweep.name[:59]}-{point.number}", restarts=0)
    point.job_id = user_jobs.create(tx, who, folder, new_id("job"), job, sweep).id


def is_under_way(tx: Tx, point: PointRecord) -> bool:
    """Whether the point's run has left the queue, and has not ended."""
    if point.job_id:
        state = store.user_jobs.get(tx, point.job_id).state
        return state in (UserJobState.RUNNING, UserJobState.STOPPING)
    run = store.jobs.get(tx, point.benchmark_id) if point.benchmark_id else None
    return run is not None and run.state is JobState.RUNNING


def outcome(tx: Tx, point: PointRecord) -> Outcome | None:
    """How the point's run ended. None if it has no run, or that has not ended."""
    if point.job_id and (job := store.user_jobs.get(tx, point.job_id)).state.settled:
        return _of_job(point, job_view(tx, job))
    run = store.benchmarks.get(tx, point.benchmark_id) if point.benchmark_id else None
    return _of_benchmark(benchmark_view(tx, run)) if run and run.job.state.settled else None


def _of_benchmark(run: Benchmark) -> Outcome:
    if run.result is not None:
        behind = ", behind its baseline" if run.baseline and run.baseline.behind else ""
        words = _rate(figures.of(run)) + behind
        return Outcome(PointState.SUCCEEDED, words, run.result.composition.request)
    if run.cause is Cause.DOES_NOT_FIT:
        return Outcome(PointState.DOES_NOT_FIT, run.reason)
    return Outcome(PointState(run.state), run.reason)


def _of_job(point: PointRecord, job: Job) -> Outcome:
    if job.state is UserJobState.SUCCEEDED:
        found = scripts.figures_of(point.coordinates, job)
        return Outcome(PointState.SUCCEEDED, _rate(found) if found else scripts.UNMEASURED)
    if job.cause is Cause.LEASE_ENDED:
        return Outcome(PointState(job.state), job.reason, has_lost_its_lease=True)
    is_the_nodes_fault = job.cause in (Cause.AGENT_LOST, Cause.DEVICE_FAILED)
    return Outcome(PointState(job.state), job.reason, deserves_retry=is_the_nodes_fault)


def _rate(found: Figures) -> str:
    rate = f"{found.rate:,.{1 if found.rate >= 100 else 3}f} {found.unit}"
    return ", ".join([rate, *found.caveats])
