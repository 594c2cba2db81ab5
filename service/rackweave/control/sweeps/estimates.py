"""What the estimator predicts for the nodes that a sweep's points ran on."""

from functools import cache

from pydantic import ValidationError

from rackweave import store
from rackweave.control.estimates import estimates, layouts, single_gpu
from rackweave.domain.benchmarks.benchmarks import BenchmarkResult
from rackweave.domain.benchmarks.reports import EstimatedFigure
from rackweave.domain.benchmarks.workloads import ModelSize
from rackweave.domain.errors import Refusal
from rackweave.domain.estimates import SingleGpu, Training, TrainingSpec
from rackweave.domain.identity.access import Principal
from rackweave.domain.sweeps.sweeps import Point
from rackweave.store.transaction import Tx

_LARGEST_BATCH_RATIO = 2
"""A report leaves out an estimate that would start from a run with a very different batch."""


class Estimator:
    def __init__(self, tx: Tx, who: Principal) -> None:
        self._tx = tx
        self._who = who
        # Finding the single-GPU rate searches all benchmarks, and many points share one rate.
        self._start = cache(self._find_start)

    def of(self, point: Point, result: BenchmarkResult) -> EstimatedFigure | None:
        """Estimate a point's rate. None unless it trains, on a GPU model with a single-GPU run."""
        nodes, settings = result.composition.nodes, result.settings
        assert point.workload is not None, "a benchmark has a workload"
        if settings.get("model_size") not in (None, ModelSize.BILLION_1):
            return None  # The estimator knows only the language model's default size.
        known = {name: settings[name] for name in ("batch_size", "precision") if name in settings}
        try:
            training = Training(workload=point.workload.value, **known)
        except ValidationError:
            return None
        models = frozenset(gpu.model for node in nodes for gpu in layouts.gpus_of(node))
        if not models or not (found := self._start(training, models)):
            return None
        if len(store.hosts.by_ids(self._tx, [node.host_id or "" for node in nodes])) < len(nodes):
            return None  # A host has been deleted, so its links are no longer known.
        start, assumptions = found
        given = {"single_gpu_rate": start.rate, "strategy": point.strategy or training.strategy}
        spec = TrainingSpec(**dict(training) | given)
        estimate = estimates.for_plan(self._tx, self._who, spec, nodes)
        return EstimatedFigure(
            basis=estimate.basis,
            point=point.number,
            rate=estimate.rate,
            unit=estimate.unit,
            bottleneck=estimate.bottleneck,
            gpu=str(start.gpu),
            assumptions=assumptions + estimate.assumptions,
        )

    def _find_start(
        self, training: Training, models: frozenset[str]
    ) -> tuple[SingleGpu, list[str]] | None:
        try:
            start, assumptions = single_gpu.choose(self._tx, self._who, training, models, "rate")
        except Refusal:
            return None
        smaller, larger = sorted((training.batch_size, start.batch_size or 0))
        return (start, assumptions) if larger <= smaller * _LARGEST_BATCH_RATIO else None
