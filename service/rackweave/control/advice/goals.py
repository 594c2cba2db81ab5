"""What a request for advice wants trained: one of our workloads, or more of an earlier run."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from pydantic import ValidationError

from rackweave.control.common import lookup
from rackweave.control.user_jobs.views import job_view
from rackweave.domain.advice import AdviceSpec
from rackweave.domain.benchmarks.results import Hardware
from rackweave.domain.benchmarks.training import Precision
from rackweave.domain.common.ids import is_id
from rackweave.domain.common.values import SLOWEST_RATE
from rackweave.domain.errors import Code, Refusal
from rackweave.domain.estimates import Training, TrainingWorkload
from rackweave.domain.identity.access import Principal
from rackweave.domain.states import UserJobState
from rackweave.placement.estimator.language_models import SEQUENCE_TOKENS
from rackweave.placement.estimator.profiles import PROFILES
from rackweave.placement.estimator.reference import REFERENCE_RUNS
from rackweave.store.transaction import Tx

_TOKENS = "tokens/s"
# A script's gradients and step are unknown, so it is taken to scale as one of these does.
_STAND_IN_FOR_TOKENS = Training(workload=TrainingWorkload.LLM, batch_size=8192)
_STAND_IN_FOR_SAMPLES = Training(workload=TrainingWorkload.RESNET50, batch_size=128)


class EarlierRun(NamedTuple):
    id: str
    gpu: str
    gpus: int
    nodes: int
    rate: float
    memory_gib: float | None
    is_script: bool


@dataclass(frozen=True)
class Goal:
    training: Training
    """For a user's script, this is the workload that stands in for it."""
    amount: float
    unit: str
    like: EarlierRun | None = None
    has_fixed_batch: bool = True
    assumptions: tuple[str, ...] = ()

    @property
    def script(self) -> EarlierRun | None:
        return self.like if self.like and self.like.is_script else None


def of(tx: Tx, who: Principal, spec: AdviceSpec) -> Goal:
    if spec.like is not None:
        is_benchmark = is_id(spec.like) and spec.like.startswith("bmk_")
        return (_like_benchmark if is_benchmark else _like_job)(tx, who, spec, spec.like)
    assert spec.workload is not None
    training = Training(
        workload=spec.workload,
        model_size=spec.model_size,
        precision=spec.precision or Precision.AMP,
        batch_size=_batch_size(spec.workload, spec.batch_size),
    )
    unit = PROFILES[spec.workload].unit
    return Goal(training, _amount(spec, unit, None), unit, has_fixed_batch=bool(spec.batch_size))


def _batch_size(workload: TrainingWorkload, asked: int | None) -> int:
    """The batch that the benchmark would run. That of `llm` holds whole sequences."""
    batch = asked or REFERENCE_RUNS[workload, Precision.AMP].batch_size
    if workload is not TrainingWorkload.LLM:
        return batch
    if batch < SEQUENCE_TOKENS:
        message = f"counts tokens, and one sequence has {SEQUENCE_TOKENS:,}"
        raise Refusal.of_field("batch_size", message)
    return batch - batch % SEQUENCE_TOKENS


def training_of(workload: str, settings: Mapping[str, Any]) -> Training | None:
    """What a benchmark trained, going by the settings in its result. None if it did not train."""
    fields = ("model_size", "precision", "batch_size", "strategy")
    try:
        known = {name: settings[name] for name in fields if settings.get(name)}
        return Training.model_validate(known | {"workload": workload})
    except ValidationError:
        return None


def _like_benchmark(tx: Tx, who: Principal, spec: AdviceSpec, key: str) -> Goal:
    benchmark = lookup.benchmark(tx, who, key, "like")
    if (measured := benchmark.measurement) is None:
        raise _unusable(key, "has no result")
    if (training := training_of(benchmark.parameters["workload"], measured.settings)) is None:
        raise _unusable(key, "did not train a model")
    settings = measured.settings
    hosts, memory = len(benchmark.job.hosts), measured.peak_memory_gib
    run = _earlier_run(key, measured.hardware, hosts, measured.rate, memory, is_script=False)
    if settings.get("preset") != "full":
        raise _unusable(key, "ran the small preset, which says nothing about the full model")
    if settings.get("processes") != run.gpus // run.nodes:
        raise _unusable(key, "did not run one process on each GPU")
    unit = PROFILES[training.workload].unit
    return Goal(training, _amount(spec, unit, run.rate * measured.seconds), unit, run)


def _like_job(tx: Tx, who: Principal, spec: AdviceSpec, reference: str) -> Goal:
    job = job_view(tx, lookup.user_job(tx, who, reference, "like", spec.project))
    if (measured := job.measurement) is None:
        raise _unusable(job.id, "has not been measured yet")
    hosts, memory = len(job.attempts[-1].hosts), measured.peak_memory_gib
    run = _earlier_run(job.id, measured.hardware, hosts, measured.rate, memory, is_script=True)
    unit = measured.unit or "samples/s"
    if unit == "steps/s":  # More GPUs make a step larger, and no faster.
        raise _unusable(job.id, "printed its rate in steps; print one such as `5120 tokens/s`")
    stand_in = _STAND_IN_FOR_TOKENS if unit == _TOKENS else _STAND_IN_FOR_SAMPLES
    # The measurement is of the last attempt, which did all the work only if it was the only one.
    is_whole = job.state is UserJobState.SUCCEEDED and len(job.attempts) == 1
    done = run.rate * measured.seconds if is_whole and measured.seconds else None
    assumptions = [
        "the script's rate was that of all its GPUs, and it divides its work among any number",
        f"it loses as much to exchanging gradients as {stand_in.workload} does",
    ]
    if run.gpus > 1:
        assumptions.append(f"it needs at least the {run.gpus} GPUs that it had, as it may shard")
    if not (spec.tokens or spec.samples):
        assumptions.append(
            "the earlier run trained for all of its time, with none lost to starting"
        )
    return Goal(stand_in, _amount(spec, unit, done), unit, run, assumptions=tuple(assumptions))


def _earlier_run(
    key: str,
    hardware: Hardware | None,
    nodes: int,
    rate: float | None,
    memory_gib: float | None,
    is_script: bool,
) -> EarlierRun:
    if hardware is None or hardware.device != "cuda" or not hardware.gpus:
        raise _unusable(key, "ran on CPUs, which say nothing about a GPU's rate or memory")
    if len({gpu.name for gpu in hardware.gpus}) > 1 or len(hardware.gpus) < nodes:
        raise _unusable(key, "did not run on GPUs of one model")
    if rate is None or not SLOWEST_RATE <= rate <= 1e12:
        raise _unusable(key, "printed no rate, such as `5120 tokens/s`")
    gpus = hardware.gpus
    return EarlierRun(key, gpus[0].name, len(gpus), nodes, rate, memory_gib, is_script)


def _unusable(key: str, why: str) -> Refusal:
    return Refusal.of_field("like", f"{key} {why}", Code.WRONG_STATE)


def _amount(spec: AdviceSpec, unit: str, done: float | None) -> float:
    field, other = ("tokens", "samples") if unit == _TOKENS else ("samples", "tokens")
    if getattr(spec, other):
        raise Refusal.of_field(other, f"this work is measured in {unit}, so give {field}")
    if not 1 <= (amount := getattr(spec, field) or done or 0) <= 1e18:
        raise Refusal.of_field(field, "required: how many to train on")
    return float(amount)
