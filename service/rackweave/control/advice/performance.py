"""How a goal would train on one model of GPU: its batch, its memory and its rate."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rackweave import store
from rackweave.control.advice.goals import EarlierRun, Goal
from rackweave.control.estimates import estimates, single_gpu
from rackweave.domain.advice import RateSource, StartingRate
from rackweave.domain.benchmarks.training import Bottleneck, Precision, Strategy
from rackweave.domain.benchmarks.workloads import ModelSize
from rackweave.domain.common.values import SLOWEST_RATE
from rackweave.domain.compositions.plans import PlannedNode
from rackweave.domain.estimates import (
    LayoutSpec,
    RateOrigin,
    SingleGpu,
    Training,
    TrainingSpec,
    TrainingWorkload,
)
from rackweave.domain.identity.access import Principal
from rackweave.placement import estimator
from rackweave.placement.estimator import memory, reference
from rackweave.placement.estimator.language_models import SEQUENCE_TOKENS, language_model
from rackweave.placement.estimator.reference import REFERENCE_GPU, REFERENCE_RUNS
from rackweave.store.records.jobs import JobRecord
from rackweave.store.transaction import Tx

# The driver and the collective library take some of a GPU's memory for themselves.
_USABLE_MEMORY = 0.95
_LLM_BATCHES = [n * SEQUENCE_TOKENS for n in (24, 16, 12, 8, 6, 4, 3, 2, 1)]


class Setup(NamedTuple):
    training: Training
    memory_gib: float | None
    fits: bool | None


class Speed(NamedTuple):
    rate: float
    bottleneck: Bottleneck
    assumptions: list[str]


class _Measured(NamedTuple):
    """The rate of one GPU, and what it was measured with."""

    rate: float
    gpu: str
    batch_size: int
    model_size: ModelSize | None
    run_id: str | None


class Performance:
    def __init__(
        self,
        tx: Tx,
        who: Principal,
        goal: Goal,
        model: str,
        gpu_memory_gib: float | None,
        before: JobRecord | None = None,
    ) -> None:
        """With `before`, it knows only the runs that this job's project had when it started."""
        self._scope = frozenset([before.project_id]) if before else who.scope
        self._until = before.started_at if before else None
        self._tx, self._who, self._goal, self._model = tx, who, goal, model
        self.gpu_memory_gib = gpu_memory_gib
        self._known = reference.known_gpu(model)
        self._measured = self._of_earlier_run(goal.like) if goal.like else self._best_measured()
        self._ratio = self._measured and reference.speed_ratio(model, self._measured.gpu)

    @property
    def why_no_rate(self) -> str | None:
        training = self._goal.training
        if training.precision is Precision.FP8 and self._known and not self._known.has_fp8:
            return "this GPU has no fp8"
        if self._ratio:
            return None
        if like := self._goal.like:
            return f"nothing is known of its speed beside {like.gpu}; run once on one of these"
        command = f"{training.workload} --processes 1 --precision {training.precision}"
        return f"its speed is unknown; measure it: rackweave benchmark run COMPOSITION {command}"

    @property
    def rests_on(self) -> StartingRate:
        measured, size = self._measured, self._goal.training.model_size
        assert measured is not None
        text = f"measured by {measured.run_id}" if measured.run_id else "Rackweave's own figure"
        text += f" on {measured.gpu}"
        if is_scaled := not reference.is_model(measured.gpu, self._model):
            text += f", times {self._ratio:.3g}, the ratio of the two GPUs' published peaks"
        if language_model(size) != language_model(measured.model_size):
            text += f", and scaled from 1b to {size} by the operations for a token"
        source = RateSource.SITE if measured.run_id else RateSource.REFERENCE
        return StartingRate(
            source=source, run_id=measured.run_id, scaled=is_scaled, explanation=text
        )

    def setup(self, gpus: int) -> Setup:
        """The first setup that fits on this many GPUs, or else the one that needs least memory."""
        if like := self._goal.like:
            return self._setup_like(like, gpus)
        for training in self._trainings(gpus):
            needed = self._peak_gib(training, gpus)
            if (fits := self._fits(needed)) is not False:
                break
        return Setup(training, needed, fits)

    def speed(self, training: Training, nodes: Sequence[PlannedNode]) -> Speed:
        gpus, like = sum(len(node.devices) for node in nodes), self._goal.like
        one = self._one_gpu(training)
        paced_by = self._stand_in_rate(self._model) if self._goal.script else one
        spec = TrainingSpec(**dict(training) | {"single_gpu_rate": _as_rate(paced_by)})
        found = estimates.for_plan(self._tx, self._who, spec, nodes)
        rate = one * gpus * found.scaling_efficiency
        if like and (like.gpus, like.nodes) == (gpus, len(nodes)) and not self.rests_on.scaled:
            rate = like.rate
        return Speed(rate, found.bottleneck, found.assumptions)

    def _best_measured(self) -> _Measured | None:
        """This site's run of the same size, else its run of `1b`, else the reference run."""
        training = self._goal.training
        workload, precision = training.workload, training.precision
        for size in dict.fromkeys((training.model_size, None)):
            runs = store.measurements.on_one_gpu(
                self._tx, workload, precision, self._scope, size, self._until
            )
            if run := single_gpu.best_run(runs, self._model, training.batch_size):
                return _Measured(run.rate, run.gpu, run.batch_size, size, run.id)
        if ours := REFERENCE_RUNS.get((workload, precision)):
            return _Measured(ours.rate, REFERENCE_GPU, ours.batch_size, None, None)
        return None

    def _of_earlier_run(self, run: EarlierRun) -> _Measured:
        """Work back from a run on any number of GPUs to the rate of one."""
        training, one = self._goal.training, run.rate / run.gpus
        layout, _ = estimator.complete(LayoutSpec(), run.nodes, run.gpus // run.nodes)
        for _ in range(8):  # The efficiency depends on the rate that is sought.
            paced_by = self._stand_in_rate(run.gpu) if run.is_script else one
            start = SingleGpu(rate=paced_by, origin=RateOrigin.GIVEN)
            efficiency = estimator.estimate(training, start, layout, []).scaling_efficiency
            one = run.rate / run.gpus / efficiency
        return _Measured(one, run.gpu, training.batch_size, training.model_size, run.id)

    def _stand_in_rate(self, model: str) -> float:
        rate = REFERENCE_RUNS[self._goal.training.workload, Precision.AMP].rate
        return rate * (reference.speed_ratio(model, REFERENCE_GPU) or 1)

    def _one_gpu(self, training: Training) -> float:
        measured, workload = self._measured, training.workload
        assert measured is not None
        assert self._ratio is not None
        batch = reference.batch_efficiency(workload, training.batch_size)
        batch /= reference.batch_efficiency(workload, measured.batch_size)
        work = language_model(training.model_size).flops_per_token
        work_measured = language_model(measured.model_size).flops_per_token
        return measured.rate * self._ratio * batch * work_measured / work

    def _trainings(self, gpus: int) -> Iterator[Training]:
        """The ways to train, best first: the workload's default strategy, and a large batch."""
        asked = self._goal.training
        largest = self._measured.batch_size if self._measured else asked.batch_size
        batches, strategies = [max(largest >> n, 1) for n in range(5)], [Strategy.REPLICATED]
        if asked.workload is TrainingWorkload.LLM:
            batches = _LLM_BATCHES if self.gpu_memory_gib else [4 * SEQUENCE_TOKENS]
            if gpus > 1:
                is_large = asked.model_size not in (None, ModelSize.BILLION_1)
                strategies = [Strategy.SHARDED] if is_large else [*strategies, Strategy.SHARDED]
        for strategy in strategies:
            for batch in [asked.batch_size] if self._goal.has_fixed_batch else batches:
                yield asked.model_copy(update={"strategy": strategy, "batch_size": batch})

    def _setup_like(self, run: EarlierRun, gpus: int) -> Setup:
        training, needed = self._goal.training, run.memory_gib
        if not run.is_script:  # Sharding changes it with the number of GPUs.
            here = self._peak_gib(training, gpus)
            there = memory.peak_gib(training, run.gpus, fast_path=_has_fast_path(run.gpu))
            needed = needed * here / there if needed else here
        has_fitted = gpus >= run.gpus and reference.is_model(run.gpu, self._model)
        # A model's name, such as `A100`, can also match a card with more memory.
        has_fitted &= (needed or 0) <= (self.gpu_memory_gib or math.inf)
        return Setup(training, needed, has_fitted or self._fits(needed))

    def _peak_gib(self, training: Training, gpus: int) -> float:
        return memory.peak_gib(training, gpus, fast_path=_has_fast_path(self._model))

    def _fits(self, needed: float | None) -> bool | None:
        if not (needed and self.gpu_memory_gib):
            return None
        return needed <= self.gpu_memory_gib * _USABLE_MEMORY


def _has_fast_path(model: str) -> bool:
    return (known := reference.known_gpu(model)) is None or known.has_fast_path


def _as_rate(rate: float) -> float:
    return min(max(rate, SLOWEST_RATE), 1e9)
