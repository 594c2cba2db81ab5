"""The memory model, against the H200's peaks in docs/reference/performance.md.

It was fitted to them.
"""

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


@pytest.mark.system
def test_the_shapes_are_those_that_the_workload_builds():
    from rackweave.workloads.training.language_model import _MODEL_SIZES

    assert {size: model.flops_per_token for size, model in LANGUAGE_MODELS.items()} == {
        size: shape.flops_per_token(2048) for size, shape in _MODEL_SIZES.items()
    }
    counts = [model.parameters for model in LANGUAGE_MODELS.values()]
    assert counts == [1_235_814_400, 3_212_749_824, 8_030_261_248]
