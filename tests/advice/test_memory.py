"""The memory model, against the H200's peaks in docs/guides/advice.md."""

import pytest

from rackweave.domain.estimates import Training
from rackweave.placement.estimator.language_models import LANGUAGE_MODELS
from rackweave.placement.estimator.memory import peak_gib


@pytest.mark.parametrize(
    ("batch_size", "precision", "measured"),
    [(8192, "amp", 29.6), (49_152, "amp", 79.6), (65_536, "amp", 101.5), (49_152, "fp8", 71.6)],
)
def test_the_language_models_peak_is_near_what_was_measured(batch_size, precision, measured):
    training = Training(workload="llm", batch_size=batch_size, precision=precision)

    assert peak_gib(training, 1) == pytest.approx(measured, rel=0.02)


@pytest.mark.parametrize(
    ("workload", "batch_size", "more", "fast_path", "measured"),
    [
        ("llm", 16_384, {}, True, 39.7),
        ("llm", 8192, {"precision": "fp8"}, True, 26.6),
        ("llm", 8192, {"model_size": "3b"}, True, 69.4),
        ("llm", 2048, {"model_size": "8b"}, True, 138.2),
        ("llm", 8192, {}, False, 42.7),
        ("llm", 16_384, {}, False, 57.9),
        ("resnet50", 128, {}, True, 6.45),
        ("resnet50", 128, {}, False, 6.23),
        ("resnet50", 128, {"precision": "fp32"}, False, 12.8),
        ("vgg19", 256, {}, True, 17.8),
        ("vgg19", 64, {}, False, 5.32),
        ("transformer", 20_480, {}, True, 15.3),
        ("transformer", 4096, {}, False, 7.43),
        ("transformer", 10_240, {}, False, 14.3),
        ("transformer", 4096, {"precision": "fp32"}, False, 8.32),
    ],
)
def test_other_peaks_are_within_a_tenth(workload, batch_size, more, fast_path, measured):
    training = Training(workload=workload, batch_size=batch_size, **more)

    assert peak_gib(training, 1, fast_path=fast_path) == pytest.approx(measured, rel=0.1)


@pytest.mark.system
def test_the_shapes_are_those_that_the_workload_builds():
    from rackweave.workloads.training.language_model import _MODEL_SIZES

    assert {size: model.flops_per_token for size, model in LANGUAGE_MODELS.items()} == {
        size: shape.flops_per_token(2048) for size, shape in _MODEL_SIZES.items()
    }
    counts = [model.parameters for model in LANGUAGE_MODELS.values()]
    assert counts == [1_235_814_400, 3_212_749_824, 8_030_261_248]
