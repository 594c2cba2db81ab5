"""What the estimator needs to know about each workload."""

from dataclasses import dataclass, replace

from rackweave.domain.estimates import Training, TrainingWorkload
from rackweave.placement.estimator.language_models import language_model

BUCKET_BYTES = 25 * 2**20
"""DistributedDataParallel sends gradients in buckets of this size."""
# Gradients are fp32 under mixed precision too.
_BYTES_PER_PARAMETER = 4
# SHARCNET reports 40 MB/s for 200 ImageNet images a second.
_IMAGE_BYTES = 200_000


@dataclass(frozen=True)
class Profile:
    unit: str
    parameters: int
    sample_bytes: int
    decoded_bytes: int = 224 * 224 * 3
    """The size of a decoded sample, as it is copied to the GPU."""
    tied_parameters: int = 0
    """Parameters that the first and last layers share. Their gradient is the last to be ready."""
    uneven_batches: bool = False

    @property
    def gradient_bytes(self) -> int:
        return self.parameters * _BYTES_PER_PARAMETER

    @property
    def late_share(self) -> float:
        """The share of the gradients that cannot be sent until the backward pass has ended."""
        return max(BUCKET_BYTES, self.tied_parameters * _BYTES_PER_PARAMETER) / self.gradient_bytes


PROFILES = {
    TrainingWorkload.RESNET50: Profile("images/s", 25_557_032, _IMAGE_BYTES),
    TrainingWorkload.VGG19: Profile("images/s", 143_667_240, _IMAGE_BYTES),
    # A token is about five bytes of text in each language.
    TrainingWorkload.TRANSFORMER: Profile(
        "tokens/s", 210_882_560, 10, 60, tied_parameters=33_712 * 1024, uneven_batches=True
    ),
    TrainingWorkload.LLM: Profile("tokens/s", 1_235_814_400, 5, 8, tied_parameters=128_256 * 2048),
}


def profile_of(training: Training) -> Profile:
    profile = PROFILES[training.workload]
    if training.model_size is None:
        return profile
    model = language_model(training.model_size)
    # The embedding's gradient is the last to be ready, whether or not the output layer shares it.
    return replace(profile, parameters=model.parameters, tied_parameters=model.embedding_weights)
