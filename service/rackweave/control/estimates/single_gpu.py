"""Choosing the rate of one GPU that an estimate starts from."""

import math
from collections.abc import Collection, Sequence

from rackweave import store
from rackweave.domain.errors import Refusal
from rackweave.domain.estimates import RateOrigin, SingleGpu, Training
from rackweave.domain.identity.access import Principal
from rackweave.placement.estimator.reference import is_model
from rackweave.store.records.benchmarks import SingleGpuRun
from rackweave.store.transaction import Tx

_MOST_GPUS_LISTED = 5


def choose(
    tx: Tx, who: Principal, training: Training, models: Collection[str], field: str
) -> tuple[SingleGpu, list[str]]:
    """Choose a single-GPU rate, with its assumptions. If there is none, refuse with `field`."""
    if training.single_gpu_rate is not None:
        return SingleGpu(rate=training.single_gpu_rate, origin=RateOrigin.GIVEN), []
    runs = store.measurements.on_one_gpu(
        tx, training.workload, training.precision, who.scope, training.model_size
    )
    wanted = [training.gpu_model] if training.gpu_model else sorted(models)
    best = [_best(runs, training, model, field) for model in wanted or [""]]
    run = min(best, key=lambda run: run.rate)

    assumptions = []
    if not wanted:
        assumptions.append(f"the GPUs are {run.gpu}, as in {run.id}")
    if len(wanted) > 1:
        assumptions.append(f"every GPU keeps the pace of the slowest, {run.gpu}")
    if run.batch_size != training.batch_size:
        assumptions.append(
            f"batch {training.batch_size:,} fits, and runs at the rate of batch {run.batch_size:,}"
        )
    if not run.is_synthetic:
        assumptions.append(f"{run.id}, which read real data, did not wait for it")
    single_gpu = SingleGpu(
        rate=run.rate,
        origin=RateOrigin.BENCHMARK,
        benchmark_id=run.id,
        gpu=run.gpu,
        batch_size=run.batch_size,
    )
    return single_gpu, assumptions


def best_run(runs: Sequence[SingleGpuRun], model: str, batch_size: int) -> SingleGpuRun | None:
    # Prefer the exact model, then synthetic data, then the nearest batch. Ties go to the newest.
    return min(
        (run for run in runs if is_model(run.gpu, model)),
        key=lambda run: (
            not is_model(run.gpu, model, exactly=True),
            not run.is_synthetic,
            abs(math.log(run.batch_size / batch_size)),
        ),
        default=None,
    )


def _best(runs: Sequence[SingleGpuRun], training: Training, model: str, field: str) -> SingleGpuRun:
    if (run := best_run(runs, model, training.batch_size)) is None:
        raise Refusal.of_field(field, _what_to_run(runs, training, model))
    return run


def _what_to_run(runs: Sequence[SingleGpuRun], training: Training, model: str) -> str:
    size = f" --model-size {training.model_size}" if training.model_size else ""
    text = (
        f"required, because {training.workload} has not been measured in {training.precision} "
        f"on one {model or 'real GPU'}. To measure it: `rackweave benchmark run COMPOSITION "
        f"{training.workload} --processes 1 --batch-size {training.batch_size} "
        f"--precision {training.precision}{size}`"
    )
    if others := sorted({run.gpu for run in runs})[:_MOST_GPUS_LISTED]:
        text += f". Or set gpu_model to one that was measured: {', '.join(others)}"
    return text
