"""Compares benchmark runs, and lists the settings in which they differ."""

from collections.abc import Sequence
from typing import Any

from rackweave.domain.benchmarks.benchmarks import Benchmark
from rackweave.domain.benchmarks.reports import ComparedRun, Comparison, Difference
from rackweave.domain.sweeps.experiments import Metric
from rackweave.experiments import figures, shapes


def compare(runs: Sequence[Benchmark]) -> Comparison:
    facts = [_facts(run) if run.result else None for run in runs]
    known = [found for found in facts if found is not None]
    differences = [
        Difference(setting=name, values=[found and found.get(name) for found in facts])
        for name in dict.fromkeys(name for found in known for name in found)
        if any(found.get(name) != known[0].get(name) for found in known)
    ]
    return Comparison(runs=[_compared_with(run, runs[0]) for run in runs], differences=differences)


def _facts(run: Benchmark) -> dict[str, Any]:
    """Returns a run's shape, followed by everything else that could explain a difference."""
    result = shapes.result_of(run)
    # The model's own settings are left out: between two workloads they would all differ.
    rest = ("batch_size", "steps", "warmup_steps", "learning_rate", "seed", "compute_type")
    return {
        **shapes.of(run),
        **{name: result.settings.get(name) for name in rest},
        "hosts": ", ".join(run.hosts),
        "read_from": result.dataset.get("read_from"),
        **{
            f"volume_{name}": result.volume and getattr(result.volume, name)
            for name in ("simulated", "protection", "drives", "transport", "degraded")
        },
        **{f"{name}_version": version for name, version in result.hardware.software.items()},
    }


def _compared_with(run: Benchmark, first: Benchmark) -> ComparedRun:
    rate = time = None
    if run.result and first.result and _same_model(run, first):
        rate = figures.speed_ratio(Metric.RATE, run.result, first.result)
        time = figures.speed_ratio(Metric.TIME_TO_LOSS, run.result, first.result)
    return ComparedRun(**dict(figures.summary(run)), rate_ratio=rate, time_to_loss_ratio=time)


def _same_model(*runs: Benchmark) -> bool:
    """Rates can be compared only between runs of the same model."""
    return len({(run.workload, figures.of(run).preset) for run in runs}) == 1
