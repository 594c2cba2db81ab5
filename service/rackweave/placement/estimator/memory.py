"""The peak memory that training needs on each GPU.

docs/guides/advice.md says what it was fitted to.
"""

from rackweave.domain.benchmarks.training import Precision, Strategy
from rackweave.domain.estimates import Training, TrainingWorkload
from rackweave.placement.estimator.language_models import language_model
from rackweave.placement.estimator.profiles import profile_of
from rackweave.placement.estimator.reference import REFERENCE_RUNS

_GIB = 2**30
# A weight, its gradient and two values of the optimizer, all in float32.
_STATE_BYTES = 16
# A gathered weight in 16 bits, and its whole gradient in 32.
_GATHERED_BYTES = 6
_WORKSPACE_GIB = 1.3
_ACTIVATIONS = {Precision.AMP: 1, Precision.FP8: 0.865, Precision.FP32: 2}
# In 39 GiB, `llm` fits 4,096 tokens without compiling, and not 6,144.
_WITHOUT_COMPILING = 3


def peak_gib(training: Training, gpus: int, *, fast_path: bool = True) -> float:
    state = profile_of(training).parameters * _STATE_BYTES / _GIB
    if training.workload is TrainingWorkload.LLM:
        model = language_model(training.model_size)
        # What each layer keeps of a token for the backward pass, at two bytes a value.
        kept = 3 * model.feed_forward + 2 * model.query_key_value_width + 5 * model.width
        per_sample = 2 * kept * model.layers / _GIB * (1 if fast_path else _WITHOUT_COMPILING)
        if training.strategy is Strategy.SHARDED and gpus > 1:
            gathered = model.embedding_weights + 2 * model.layer_weights
            state = state / gpus + gathered * _GATHERED_BYTES / _GIB
    else:
        run = REFERENCE_RUNS[training.workload, Precision.AMP]
        per_sample = (run.memory_gib - state - _WORKSPACE_GIB) / run.batch_size
    activations = training.batch_size * per_sample * _ACTIVATIONS[training.precision]
    return state + activations + _WORKSPACE_GIB
