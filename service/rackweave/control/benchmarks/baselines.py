"""Use cases for baselines, and comparing each finished benchmark with its baseline."""

from rackweave import store
from rackweave.control.benchmarks.views import benchmark_view
from rackweave.control.common import lookup
from rackweave.control.events import events
from rackweave.domain.benchmarks.baselines import Baseline, BaselinePage, BaselineSpec, Standing
from rackweave.domain.benchmarks.benchmarks import Benchmark
from rackweave.domain.common.pages import PageRequest
from rackweave.domain.errors import Code, Refusal
from rackweave.domain.identity.access import READERS, WRITERS, Principal
from rackweave.experiments import figures, shapes
from rackweave.store.records.benchmarks import BaselineRecord, BenchmarkRecord
from rackweave.store.transaction import Tx


def mark(tx: Tx, who: Principal, spec: BaselineSpec) -> Baseline:
    """Make a benchmark the baseline of its shape, in place of any earlier one."""
    who.require(*WRITERS)
    benchmark = lookup.benchmark(tx, who, spec.benchmark, "benchmark")
    run, project_id = benchmark_view(tx, benchmark), benchmark.job.project_id
    if run.result is None:
        message = f"{run.id} is {run.state}; only a run that succeeded can be a baseline"
        raise Refusal.of_field("benchmark", message, Code.WRONG_STATE)
    if not figures.aim(run.result)[1]:
        lacks = "did not reach its loss" if run.result.time_to_loss else "has a rate of zero"
        raise Refusal.of_field("benchmark", f"{run.id} {lacks}", Code.WRONG_STATE)
    store.projects.lock(tx, project_id)  # Requests that race take turns, and the last one wins.
    baseline = BaselineRecord(
        benchmark_id=run.id,
        project_id=project_id,
        shape_digest=shapes.digest(run),
        tolerance=spec.tolerance,
        created_by=who.name,
        created_at=tx.now,
    )
    message = f"with a tolerance of {spec.tolerance * 100:g}%"
    if former := store.baselines.of_shape(tx, project_id, baseline.shape_digest):
        store.baselines.delete(tx, former.benchmark_id)
        message += "" if former.benchmark_id == run.id else f", in place of {former.benchmark_id}"
    store.baselines.save(tx, baseline)
    events.record(tx, who, "benchmark.baseline_set", benchmark.job, message)
    return _view(baseline, run)


def unmark(tx: Tx, who: Principal, reference: str) -> None:
    who.require(*WRITERS)
    benchmark = lookup.benchmark(tx, who, reference)
    if not benchmark.is_baseline:
        raise Refusal(Code.NOT_FOUND, f"benchmark {benchmark.id} is not a baseline")
    store.baselines.delete(tx, benchmark.id)
    events.record(tx, who, "benchmark.baseline_removed", benchmark.job, "no longer a baseline")


def tolerance_for(tx: Tx, who: Principal, reference: str) -> float | None:
    """The tolerance of the baseline for a finished benchmark's shape, if there is one."""
    who.require(*READERS)
    benchmark = lookup.benchmark(tx, who, reference)
    digest = shapes.digest(benchmark_view(tx, benchmark))
    baseline = store.baselines.of_shape(tx, benchmark.job.project_id, digest)
    return baseline.tolerance if baseline else None


def page(tx: Tx, who: Principal, request: PageRequest, project: str | None) -> BaselinePage:
    who.require(*READERS)
    found, cursor = store.baselines.page(tx, request, lookup.scope(tx, who, project))
    return BaselinePage(items=[_view(one, _run_of(tx, one)) for one in found], next_cursor=cursor)


def _run_of(tx: Tx, baseline: BaselineRecord) -> Benchmark:
    return benchmark_view(tx, store.benchmarks.get(tx, baseline.benchmark_id))


def _view(baseline: BaselineRecord, run: Benchmark) -> Baseline:
    metric, value, unit = figures.aim(shapes.result_of(run))
    shown = {"metric": metric, "value": value, "unit": unit, "shape": shapes.of(run)}
    return Baseline.model_validate(vars(baseline) | shown | {"project": run.project})


def compare(tx: Tx, benchmark: BenchmarkRecord) -> None:
    """Store how a benchmark that has just succeeded stands against its shape's baseline."""
    run = benchmark_view(tx, benchmark)
    baseline = store.baselines.of_shape(tx, benchmark.job.project_id, shapes.digest(run))
    if baseline is None:
        return
    theirs = shapes.result_of(_run_of(tx, baseline))
    metric = figures.aim(theirs)[0]
    ratio = figures.speed_ratio(metric, shapes.result_of(run), theirs)
    benchmark.standing = standing = Standing(
        benchmark_id=baseline.benchmark_id,
        metric=metric,
        ratio=ratio,
        tolerance=baseline.tolerance,
        # Without rounding, a run exactly at the tolerance could fall on either side of it.
        behind=ratio is None or round(ratio + baseline.tolerance, 9) < 1,
    )
    store.benchmarks.save(tx, benchmark)
    if standing.behind:
        how = "missed the loss" if ratio is None else f"{1 - ratio:.1%} short of the speed"
        message = f"{how} of its baseline, {baseline.benchmark_id}"
        events.record(tx, None, "benchmark.fell_behind", benchmark.job, message, **dict(standing))
