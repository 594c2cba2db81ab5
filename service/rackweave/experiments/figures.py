"""Summarises a run's result as one row of figures, and compares the speeds of two runs."""

import math
from typing import Any, TypeVar

from rackweave.domain.benchmarks.benchmarks import Benchmark, BenchmarkResult
from rackweave.domain.benchmarks.reports import BenchmarkSummary, Figures
from rackweave.domain.benchmarks.workloads import Staging
from rackweave.domain.sweeps.experiments import Metric
from rackweave.experiments import shapes

Kind = TypeVar("Kind")


def summary(run: Benchmark) -> BenchmarkSummary:
    return BenchmarkSummary.model_validate({**dict(run), "result": run.result and of(run)})


def of(run: Benchmark) -> Figures:
    result = shapes.result_of(run)
    settings, dataset, goal = result.settings, result.dataset, result.time_to_loss
    random = sorted((r for r in result.reads if r.pattern == "random"), key=lambda r: r.depth)
    fields: dict[str, Any] = {
        **dict(result),
        **{
            name: _if_type(int, settings.get(name)) for name in ("nodes", "processes", "batch_size")
        },
        **{
            name: _if_type(str, settings.get(name))
            for name in ("preset", "model_size", "precision", "strategy", "backend")
        },
        "ran_on": shapes.ran_on(result.hardware),
        "on_cpus": result.on_cpus,
        "p2p": shapes.p2p(run),
        "data": _if_type(str, dataset.get("kind")),
        "staging": _if_type(str, settings.get("staging")) if settings.get("data") else None,
        "read_from": _if_type(str, dataset.get("read_from")),
        "staging_seconds": _if_type(float, dataset.get("staging_seconds")),
        "seconds_to_loss": seconds_to_loss(result),
        "validation_loss": goal and goal.validation_loss,
        "predicted_rate": result.predicted and result.predicted.rate,
        "data_source": _data_source(result),
    }
    if load := result.host_load:
        inward, outward = load.network_in_mbytes_per_s, load.network_out_mbytes_per_s
        both = math.inf if inward is None or outward is None else inward + outward
        fields |= {
            "host_cpu_cores_used": load.cpu_cores_used,
            "device_read_us": load.device_read_us,
            "network_mbytes_per_s": both if math.isfinite(both) else None,
        }
    if random:
        fields |= {
            "random_reads_per_s": random[-1].reads_per_s,
            "read_p50_us": random[0].latency_us.p50,
            "read_p99_us": random[0].latency_us.p99,
        }
    return Figures.model_validate(fields)


def _data_source(result: BenchmarkResult) -> str | None:
    if result.settings.get("staging") == Staging.STAGED:
        return "local copy"
    if volume := result.volume:
        return f"{'simulated ' * volume.simulated}volume {volume.name}"
    return "path in place" if result.settings.get("data") else None


def _if_type(kind: type[Kind], value: object) -> Kind | None:
    """Drops a value of the wrong type. Agents' settings have no schema, and may hold anything."""
    return value if isinstance(value, kind) else None


def seconds_to_loss(result: BenchmarkResult) -> float | None:
    goal = result.time_to_loss
    return goal.seconds if goal and goal.reached else None


def aim(result: BenchmarkResult) -> tuple[Metric, float | None, str]:
    """Returns the run's main metric, with its value and unit."""
    if result.time_to_loss:
        return Metric.TIME_TO_LOSS, seconds_to_loss(result), "s"
    return Metric.RATE, result.rate, result.unit


def speed_ratio(metric: Metric, result: BenchmarkResult, other: BenchmarkResult) -> float | None:
    """Above 1 if `result` is the faster. None if the unit or the target loss differs."""
    if metric is Metric.RATE:
        return ratio(result.rate, other.rate) if result.unit == other.unit else None
    ours, theirs = result.time_to_loss, other.time_to_loss
    if ours is None or theirs is None or ours.target_loss != theirs.target_loss:
        return None
    return ratio(seconds_to_loss(other), seconds_to_loss(result))


def ratio(value: float | None, base: float | None) -> float | None:
    if value is None or not base:
        return None
    return value / base if math.isfinite(value / base) else None
