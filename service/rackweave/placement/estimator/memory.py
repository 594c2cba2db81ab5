"""The peak memory that training needs on each GPU.

docs/guides/advice.md says what it was fitted to.
"""

from rackweave.domain.benchmarks.training import Precision, Strategy
from rackweave.domain.estimates import Training, TrainingWorkload
from rackweave.placement.estimator.language_models import language_model
from rackweave.placement.estimator.profiles import profile_of
from rackweave.placement.estimator.reference import REFERENCE_RUNS

_GIB = 2**30
# A weight, its gradient and the optimizer's values, all in float32. Adam has two, and SGD one.
_STATE_BYTES = {
    TrainingWorkload.RESNET50: 12,
    TrainingWorkload.VGG19: 12,
    TrainingWorkload.TRANSFORMER: 16,
    TrainingWorkload.LLM: 16,
}
# A gathered weight in 16 bits, and its whole gradient in 32.
_GATHERED_BYTES = 6
# Mostly the scores of the few thousand tokens whose loss `llm` computes at a time. The plain path
# holds several copies of them in float32.
_LLM_WORKSPACE_GIB, _PLAIN_LLM_WORKSPACE_GIB = 1.3, 9.3
_ACTIVATIONS = {Precision.AMP: 1, Precision.FP8: 0.865, Precision.FP32: 2}
# In mixed precision, the plain path keeps some values in float32 too. The image models keep about
# as much on either path.
_PLAIN_ACTIVATIONS = {TrainingWorkload.LLM: 1.5, TrainingWorkload.TRANSFORMER: 1.75}


def peak_gib(training: Training, gpus: int, *, fast_path: bool = True) -> float:
    fixed = profile_of(training).parameters * _STATE_BYTES[training.workload] / _GIB
    if training.workload is TrainingWorkload.LLM:
        model = language_model(training.model_size)
        # What each layer keeps of a token for the backward pass, at two bytes a value.
        kept = 3 * model.feed_forward + 2 * model.query_key_value_width + 5 * model.width
        per_sample = 2 * kept * model.layers / _GIB
        if training.strategy is Strategy.SHARDED and gpus > 1:
            gathered = model.embedding_weights + 2 * model.layer_weights
            fixed = fixed / gpus + gathered * _GATHERED_BYTES / _GIB
        fixed += _LLM_WORKSPACE_GIB if fast_path else _PLAIN_LLM_WORKSPACE_GIB
    else:
        run = REFERENCE_RUNS[training.workload, Precision.AMP]
        per_sample = (run.memory_gib - fixed) / run.batch_size
    if not fast_path and training.precision is not Precision.FP32:
        per_sample *= _PLAIN_ACTIVATIONS.get(training.workload, 1)
    activations = training.batch_size * per_sample * _ACTIVATIONS[training.precision]
    return fixed + activations
