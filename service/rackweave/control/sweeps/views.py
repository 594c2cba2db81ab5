"""Sweeps and their reports, as the API shows them."""

import shlex
from collections.abc import Iterator, Mapping, Sequence

from rackweave import store
from rackweave.control.benchmarks import data_checks
from rackweave.control.benchmarks.views import benchmark_view
from rackweave.control.compositions.views import composition_view
from rackweave.control.sweeps.estimates import Estimator
from rackweave.control.user_jobs.views import job_view, job_views
from rackweave.domain.benchmarks.reports import (
    EstimatedFigure,
    ExperimentHeading,
    ReportedPoint,
    SweepReport,
)
from rackweave.domain.common.values import LONGEST_LINE
from rackweave.domain.identity.access import Principal
from rackweave.domain.states import CompositionState, JobState, PointState
from rackweave.domain.sweeps.sweeps import Sweep
from rackweave.experiments import conditions, repeats, scripts, shapes, sources
from rackweave.experiments import report as findings
from rackweave.store.records.benchmarks import BenchmarkRecord
from rackweave.store.records.sweeps import SweepRecord
from rackweave.store.transaction import Tx


def sweep_view(tx: Tx, sweep: SweepRecord) -> Sweep:
    return sweep_views(tx, [sweep])[0]


def sweep_views(tx: Tx, sweeps: Sequence[SweepRecord]) -> list[Sweep]:
    counts = store.sweeps.point_counts(tx, *(sweep.id for sweep in sweeps))
    return [_view(tx, sweep, counts[sweep.id]) for sweep in sweeps]


def _view(tx: Tx, sweep: SweepRecord, counts: Mapping[str, int]) -> Sweep:
    words, benchmark, job = [sweep.reason], None, None
    if not sweep.state.settled:
        if point := store.sweeps.current_point(tx, sweep.id):
            words.append(point.title)
            benchmark = store.benchmarks.get(tx, point.benchmark_id) if point.benchmark_id else None
            job = job_view(tx, store.user_jobs.get(tx, point.job_id)) if point.job_id else None
        words.append(_activity(tx, sweep, benchmark) or (job.reason or job.state if job else None))
    derived = {
        "reason": ": ".join(filter(None, words)) or None,
        "point_count": sum(counts.values()),
        "points_by_state": counts,
        "benchmark_id": benchmark and benchmark.id,
        "job_id": job and job.id,
        "progress": job.progress if job else benchmark and benchmark.progress,
        "script": sweep.program and sweep.program.script,
    }
    return Sweep.model_validate(vars(sweep) | derived)


def _activity(tx: Tx, sweep: SweepRecord, benchmark: BenchmarkRecord | None) -> str | None:
    """What a live sweep is doing or waiting for."""
    state, volume_wait = benchmark.job.state if benchmark else None, None
    if sweep.composition_id is not None:
        composition = store.compositions.load(tx, sweep.composition_id)
        if composition.state is not CompositionState.READY:
            reason = composition_view(tx, composition).reason
            return ", ".join(filter(None, (composition.state, reason, sweep.holdup)))
        if benchmark and state is JobState.QUEUED:
            volume_wait = data_checks.waits_for(tx, benchmark, composition)
    return sweep.holdup or volume_wait or state


def report(tx: Tx, who: Principal, sweep: SweepRecord) -> SweepReport:
    runs = [
        ReportedPoint.model_validate(vars(point) | dict(point.coordinates))
        for point in store.sweeps.points(tx, sweep.id)
    ]
    headings = [ExperimentHeading.model_validate(each) for each in sweep.experiments]
    estimates: dict[str | None, EstimatedFigure | None] = {}
    if program := sweep.program:
        arguments = shlex.join(program.arguments)[:LONGEST_LINE] or None
        headings = [ExperimentHeading(name=program.script, description=arguments)]
        every_run = list(_measured_jobs(tx, runs))
    else:
        every_run, estimates = _measured_benchmarks(tx, who, sweep, runs)
    points, measured = repeats.fold(runs, every_run)
    for number, latency in sources.latencies(measured):
        points[number] = points[number].model_copy(update=latency)
    for heading in headings:
        own = [one for one in measured if one.point.experiment == heading.name]
        for number, relations in findings.relations(own).items():
            points[number] = points[number].model_copy(update=relations)
    return SweepReport(
        sweep=sweep_view(tx, sweep),
        experiments=headings,
        points=list(points.values()),
        published=[
            findings.beside(figure, experiment.name, list(points.values()), measured)
            for experiment in sweep.experiments
            for figure in experiment.published
        ],
        side_by_side=sources.side_by_side(measured),
        notes=scripts.notes(measured) if program else sources.notes(measured),
        estimated=[found for one in measured if (found := estimates.get(one.point.benchmark_id))],
        conditions=conditions.of(measured),
    )


def _measured_jobs(tx: Tx, runs: Sequence[ReportedPoint]) -> Iterator[findings.Measured]:
    points = {run.job_id: run for run in runs if run.job_id and run.state is PointState.SUCCEEDED}
    for job in job_views(tx, store.user_jobs.by_ids(tx, points)):
        if one := scripts.measured(points[job.id], job):
            yield one


def _measured_benchmarks(
    tx: Tx, who: Principal, sweep: SweepRecord, runs: Sequence[ReportedPoint]
) -> tuple[list[findings.Measured], dict[str | None, EstimatedFigure | None]]:
    """What each benchmark measured, and the estimates by benchmark id."""
    points = {run.benchmark_id: run for run in runs if run.state is PointState.SUCCEEDED}
    measured, estimates, estimator = [], {}, Estimator(tx, who)
    # An estimate for one GPU only repeats a measurement, so it is shown only to start a series.
    scaling = {run.experiment for run in runs if run.nodes * run.gpus > 1}
    only = store.benchmarks.Filter(sweep_id=sweep.id, state=JobState.SUCCEEDED)
    for benchmark in store.benchmarks.each(tx, only):
        if point := points.get(benchmark.id):
            run = benchmark_view(tx, benchmark)
            measured.append(findings.Measured.of(point, run))
            if point.experiment in scaling:
                estimates[point.benchmark_id] = estimator.of(point, shapes.result_of(run))
    return measured, estimates
