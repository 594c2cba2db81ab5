"""Sweeps and their reports, as the API shows them."""

from collections.abc import Mapping, Sequence

from rackweave import store
from rackweave.control.benchmarks import data_checks
from rackweave.control.benchmarks.views import benchmark_view
from rackweave.control.compositions.views import composition_view
from rackweave.control.sweeps.estimates import Estimator
from rackweave.domain.benchmarks.reports import ExperimentHeading, ReportedPoint, SweepReport
from rackweave.domain.identity.access import Principal
from rackweave.domain.states import CompositionState, JobState, PointState
from rackweave.domain.sweeps.sweeps import Sweep
from rackweave.experiments import conditions, shapes, sources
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
    words, benchmark = [sweep.reason], None
    if not sweep.state.settled:
        if point := store.sweeps.current_point(tx, sweep.id):
            words.append(point.title)
            benchmark = store.benchmarks.get(tx, point.benchmark_id) if point.benchmark_id else None
        words.append(_activity(tx, sweep, benchmark))
    derived = {
        "reason": ": ".join(filter(None, words)) or None,
        "point_count": sum(counts.values()),
        "points_by_state": counts,
        "benchmark_id": benchmark and benchmark.id,
        "progress": benchmark and benchmark.progress,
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
    points = {
        point.number: ReportedPoint.model_validate(vars(point) | dict(point.coordinates))
        for point in store.sweeps.points(tx, sweep.id)
    }
    numbers = {p.benchmark_id: n for n, p in points.items() if p.state is PointState.SUCCEEDED}
    measured, estimated, estimator = [], [], Estimator(tx, who)
    # An estimate for one GPU only repeats a measurement, so it is shown only to start a series.
    scaling = {p.experiment for p in points.values() if p.nodes * p.gpus > 1}
    only = store.benchmarks.Filter(sweep_id=sweep.id, state=JobState.SUCCEEDED)
    for benchmark in store.benchmarks.each(tx, only):
        if number := numbers.get(benchmark.id):
            run = benchmark_view(tx, benchmark)
            measured.append(one := findings.Measured.of(points[number], run))
            result = shapes.result_of(run)
            figures = {"result": one.figures, "baseline": run.baseline}
            remarks = {"verdict": result.verdict, "notes": [*result.warnings, *result.notes]}
            points[number] = points[number].model_copy(update=figures | remarks)
            if one.point.experiment in scaling and (estimate := estimator.of(one.point, result)):
                estimated.append(estimate)
    measured.sort(key=lambda one: one.point.number)
    for number, latency in sources.latencies(measured):
        points[number] = points[number].model_copy(update=latency)

    published = []
    for experiment in sweep.experiments:
        own = [one for one in measured if one.point.experiment == experiment.name]
        for number, relations in findings.relations(own).items():
            points[number] = points[number].model_copy(update=relations)
        listed = [p for p in points.values() if p.experiment == experiment.name]
        published += [
            findings.beside(f, experiment.name, listed, own) for f in experiment.published
        ]
    return SweepReport(
        sweep=sweep_view(tx, sweep),
        experiments=[ExperimentHeading.model_validate(each) for each in sweep.experiments],
        points=list(points.values()),
        published=published,
        side_by_side=sources.side_by_side(measured),
        notes=sources.notes(measured),
        estimated=sorted(estimated, key=lambda estimate: estimate.point),
        conditions=conditions.of(measured),
    )
