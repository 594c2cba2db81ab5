"""The time of one synchronous training step, and the estimate that follows from it."""

import math
from statistics import NormalDist
from typing import NamedTuple

from rackweave.domain.benchmarks.training import Basis, Bottleneck, Precision, Strategy, needs_llm
from rackweave.domain.estimates import Estimate, Layout, SingleGpu, StepTime, StrategyRate, Training
from rackweave.placement.estimator.calibration import (
    FITTED,
    SHORTEST_FITTED_STEP_SECONDS,
    Calibration,
)
from rackweave.placement.estimator.exchange import RING_STRATEGIES, exchange
from rackweave.placement.estimator.profiles import Profile, profile_of

# The backward pass does twice the arithmetic of the forward pass.
_BACKWARD_SHARE = 2 / 3
# If the exchange takes this share of a step or more, the interconnect is the bottleneck.
_INTERCONNECT_BOUND = 0.2


class _Step(NamedTuple):
    time: StepTime
    bottleneck: Bottleneck
    slowest_link: str | None


def estimate(
    training: Training,
    single_gpu: SingleGpu,
    layout: Layout,
    assumptions: list[str],
    calibration: Calibration = FITTED,
) -> Estimate:
    profile = profile_of(training)
    compute = training.batch_size / single_gpu.rate
    possible = [strategy for strategy in Strategy if not needs_llm(training.workload, strategy)]
    steps = {s: _step(training, s, compute, layout, calibration) for s in possible}
    samples = training.batch_size * layout.gpus
    rates = {strategy: samples / step.time.seconds for strategy, step in steps.items()}
    step = steps[training.strategy]
    return Estimate(
        basis=Basis.ESTIMATED,
        rate=rates[training.strategy],
        unit=profile.unit,
        bottleneck=step.bottleneck,
        slowest_link=step.slowest_link,
        scaling_efficiency=compute / step.time.seconds,
        step=step.time,
        strategies=[
            StrategyRate(strategy=strategy, rate=rate)
            for strategy, rate in sorted(rates.items(), key=lambda item: -item[1])
        ],
        single_gpu=single_gpu,
        layout=layout,
        assumptions=[*assumptions, *_assumptions(training, layout, compute)],
    )


def _step(
    training: Training, strategy: Strategy, compute: float, layout: Layout, fit: Calibration
) -> _Step:
    profile = profile_of(training)
    straggler = _wait_for_slowest(profile, compute, layout.gpus, fit)
    size = profile.gradient_bytes
    if strategy is Strategy.SHARDED and training.precision is Precision.FP32:
        size = size * 3 // 2  # Its weights are gathered in 32 bits too.
    transfer = exchange(strategy, layout, size)
    exposed = transfer.seconds if transfer else 0.0
    if strategy in RING_STRATEGIES:
        exposed -= fit.overlap * min(exposed * (1 - profile.late_share), compute * _BACKWARD_SHARE)
    busy = compute + straggler + exposed

    # Input is fetched ahead, so it costs time only when it is slower than all the rest.
    input_time, bottleneck = _input_time(training, layout)
    if input_time <= busy:
        bound = exposed >= _INTERCONNECT_BOUND * busy
        bottleneck = Bottleneck.INTERCONNECT if bound else Bottleneck.COMPUTE
    time = StepTime(
        seconds=max(busy, input_time),
        compute_seconds=compute,
        straggler_seconds=straggler,
        exchange_seconds=exposed,
        input_seconds=max(input_time - busy, 0),
    )
    return _Step(time, bottleneck, transfer.link if transfer else None)


def _wait_for_slowest(profile: Profile, compute: float, gpus: int, fit: Calibration) -> float:
    # Blom's approximation to the mean of the largest of `gpus` normal draws.
    deviations = NormalDist().inv_cdf((gpus - 0.375) / (gpus + 0.25))
    wait = deviations * math.hypot(fit.jitter * compute, fit.stall_seconds)
    if profile.uneven_batches:
        # Batch sizes are capped, so use the mean of the largest of `gpus` uniform draws.
        wait += fit.imbalance * compute * (gpus - 1) / (gpus + 1)
    return wait


def _input_time(training: Training, layout: Layout) -> tuple[float, Bottleneck]:
    """The time that the slowest stage of input needs for one step's batches."""
    samples = training.batch_size * layout.gpus_per_node
    gbytes = samples * (training.sample_bytes or profile_of(training).sample_bytes) / 1e9
    decoded = training.batch_size * profile_of(training).decoded_bytes / 1e9
    stages = [
        (
            decoded * (layout.gpus_per_chassis or 0),
            layout.uplink_gbytes_per_s,
            Bottleneck.INTERCONNECT,
        ),
        (gbytes, layout.storage_gbytes_per_s, Bottleneck.STORAGE),
        (gbytes * layout.nodes, layout.shared_storage_gbytes_per_s, Bottleneck.STORAGE),
        (samples, layout.decode_rate, Bottleneck.INPUT_DECODING),
    ]
    return max((work / (rate or math.inf), stage) for work, rate, stage in stages)


def _assumptions(training: Training, layout: Layout, compute: float) -> list[str]:
    profile, found = profile_of(training), []
    reads = layout.storage_gbytes_per_s or layout.shared_storage_gbytes_per_s
    if reads and training.sample_bytes is None:
        found.append(f"a sample is {profile.sample_bytes:,} bytes, and none is cached")
    if profile.uneven_batches and layout.gpus > 1:
        found.append("batches differ in length, as those of real text do")
    if compute < SHORTEST_FITTED_STEP_SECONDS and layout.gpus > 1:
        found.append(
            "hosts stall as long in so short a step as in the longer ones that were fitted"
        )
    return found
