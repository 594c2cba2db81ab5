"""What is known before a site has run anything: one H200's figures, and NVIDIA's peak rates."""

import re
from typing import NamedTuple

from rackweave.domain.benchmarks.training import Precision
from rackweave.domain.estimates import TrainingWorkload


class ReferenceRun(NamedTuple):
    batch_size: int
    rate: float
    memory_gib: float


REFERENCE_GPU = "NVIDIA H200"
# From docs/reference/performance.md.
REFERENCE_RUNS = {
    (TrainingWorkload.RESNET50, Precision.AMP): ReferenceRun(512, 7648, 25.0),
    (TrainingWorkload.VGG19, Precision.AMP): ReferenceRun(128, 4508, 9.7),
    (TrainingWorkload.TRANSFORMER, Precision.AMP): ReferenceRun(10_240, 325_914, 9.2),
    (TrainingWorkload.LLM, Precision.AMP): ReferenceRun(49_152, 72_422, 79.6),
    (TrainingWorkload.LLM, Precision.FP8): ReferenceRun(49_152, 91_808, 71.6),
}
# A step of `llm` has a fixed cost, mostly the optimizer's, which equals that of so many tokens.
# It follows from the H200's 62,505 tokens/s at a batch of 8,192, and 72,422 at 49,152.
_FIXED_COST_IN_TOKENS = 1610


class KnownGpu(NamedTuple):
    peak_tflops: float
    """Dense, in bfloat16, or in float16 before Ampere."""
    has_fp8: bool = False
    has_fast_path: bool = True


# The first entry whose words are all in the name counts. A bare name gets its slowest common card.
_KNOWN_GPUS = {
    "p100 sxm2": KnownGpu(21.2, has_fast_path=False),
    "p100": KnownGpu(18.7, has_fast_path=False),
    "v100 sxm2": KnownGpu(125, has_fast_path=False),
    "v100": KnownGpu(112, has_fast_path=False),
    "a100": KnownGpu(312),
    "l40s": KnownGpu(362, has_fp8=True),
    "h100 nvl": KnownGpu(835, has_fp8=True),
    "h100 hbm3": KnownGpu(989, has_fp8=True),
    "h100 sxm": KnownGpu(989, has_fp8=True),
    "h100 sxm5": KnownGpu(989, has_fp8=True),
    "h100": KnownGpu(756, has_fp8=True),
    "h200 nvl": KnownGpu(835, has_fp8=True),
    "h200": KnownGpu(989, has_fp8=True),
    "b200": KnownGpu(2250, has_fp8=True),
}


def _words(model: str) -> set[str]:
    """Split a GPU model into words without the brand, so `p100` matches `Tesla P100-PCIE-12GB`."""
    return set(re.findall(r"[^\W_]+", model.casefold())) - {"nvidia", "tesla"}


def is_model(name: str, model: str, *, exactly: bool = False) -> bool:
    """Whether a GPU that calls itself `name` is of this model. A MIG slice is not its whole GPU."""
    has, wanted = _words(name), _words(model)
    return has == wanted if exactly else wanted <= has and ("mig" in has) == ("mig" in wanted)


def known_gpu(model: str) -> KnownGpu | None:
    return next((gpu for words, gpu in _KNOWN_GPUS.items() if is_model(model, words)), None)


def speed_ratio(model: str, measured_on: str) -> float | None:
    """A model's speed over that of a measured GPU, by their peaks. None if either is unknown."""
    if is_model(measured_on, model):
        return 1
    own, other = known_gpu(model), known_gpu(measured_on)
    return own.peak_tflops / other.peak_tflops if own and other else None


def batch_efficiency(workload: TrainingWorkload, batch_size: int) -> float:
    """The share of its best rate that one GPU reaches at this batch. Known only for `llm`."""
    fixed = _FIXED_COST_IN_TOKENS if workload is TrainingWorkload.LLM else 0
    return batch_size / (batch_size + fixed)
