"""Storing beside a training run's result the rate that advice would have predicted for it.

It is worked out at the end, since only the result says which GPUs, batch and precision the run
had. It uses only what the project had measured before the start, so a run never predicts itself.
"""

from rackweave import store
from rackweave.control.advice import goals
from rackweave.control.advice.performance import Performance
from rackweave.control.estimates.layouts import gpus_of
from rackweave.domain.benchmarks.benchmarks import PredictedRate, RunContext
from rackweave.domain.benchmarks.results import Measurement
from rackweave.domain.benchmarks.training import Basis
from rackweave.domain.benchmarks.workloads import Preset
from rackweave.domain.estimates import Training
from rackweave.domain.identity.access import THE_SERVER
from rackweave.experiments import figures
from rackweave.placement.estimator.profiles import PROFILES
from rackweave.store.records.benchmarks import BenchmarkRecord
from rackweave.store.transaction import Tx


def record(tx: Tx, benchmark: BenchmarkRecord) -> None:
    measured, context = benchmark.measurement, benchmark.context
    assert measured is not None, "it has succeeded"
    assert context is not None, "it has started"
    if training := goals.training_of(benchmark.parameters["workload"], measured.settings):
        found = _why_it_would_mislead(tx, benchmark, measured, context)
        outcome = found or _predict(tx, benchmark, measured, context, training)
        field = "no_prediction_because" if isinstance(outcome, str) else "predicted"
        benchmark.context = context.model_copy(update={field: outcome})
        store.benchmarks.save(tx, benchmark)


def _why_it_would_mislead(
    tx: Tx, benchmark: BenchmarkRecord, measured: Measurement, context: RunContext
) -> str | None:
    gpus, job = measured.hardware.gpus, benchmark.job
    nodes = [node for node in context.composition.nodes if node.host_id in job.host_ids]
    composed = sum(len(gpus_of(node)) for node in nodes)
    causes = {
        "it ran on CPUs, and estimates are of GPUs": not (gpus and composed),
        "it ran the small preset, and estimates are of the full model": (
            measured.settings.get("preset") != Preset.FULL
        ),
        "it ran without the fast path": benchmark.parameters.get("fast") is False,
        "its GPUs are of several models": len({gpu.name for gpu in gpus}) > 1,
        "the links between its GPUs are not the simulated ones that were composed": (
            context.simulated_fabric and len(gpus) > 1
        ),
        "it did not run on one GPU, or with one process on each": (
            len(gpus) not in (1, composed)
            or measured.settings.get("processes") != len(gpus) / len(nodes)
        ),
        "one of its hosts has been deleted": len(store.hosts.by_ids(tx, job.host_ids)) < len(nodes),
    }
    return next((cause for cause, holds in causes.items() if holds), None)


def _predict(
    tx: Tx,
    benchmark: BenchmarkRecord,
    measured: Measurement,
    context: RunContext,
    training: Training,
) -> PredictedRate | str:
    """The prediction, or the reason why there is none."""
    gpus, job, unit = measured.hardware.gpus, benchmark.job, PROFILES[training.workload].unit
    goal = goals.Goal(training, amount=1, unit=unit)
    performance = Performance(tx, THE_SERVER, goal, gpus[0].name, None, before=job)
    if performance.why_no_rate:
        return f"this had not been measured on one {gpus[0].name} in project {job.project}"
    nodes = [
        node.model_copy(
            update={"devices": gpus_of(node)[: len(gpus)], "p2p": node.p2p and not context.p2p_off}
        )
        for node in context.composition.nodes
        if node.host_id in job.host_ids
    ]
    speed = performance.speed(training, nodes)
    return PredictedRate(
        basis=Basis.ESTIMATED,
        rate=speed.rate,
        unit=unit,
        ratio=figures.ratio(measured.rate, speed.rate),
        rests_on=performance.rests_on.explanation,
        assumptions=speed.assumptions,
    )
