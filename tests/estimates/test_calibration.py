"""The estimator's error on published figures that it was not fitted to."""

from statistics import fmean

import pytest

from benchmarks import estimator
from rackweave.placement.estimator import FITTED
from tests.support.processes import ROOT


@pytest.fixture(scope="module")
def evaluation():
    return estimator.evaluate()


def test_the_parameters_and_the_manuals_errors_are_those_that_the_script_finds(evaluation):
    fitted, results = evaluation

    assert fitted == pytest.approx(FITTED, rel=0.02)
    assert estimator.table(results) in (ROOT / "docs/guides/estimates.md").read_text()


def test_a_source_left_out_of_the_fit_is_predicted_within_the_targets(evaluation):
    left_out, _, _ = evaluation[1].values()
    sizes = [abs(error) for _, error in left_out]

    assert fmean(sizes) <= 0.08
    assert max(sizes) <= 0.15


def test_of_the_further_rows_only_the_one_that_the_manual_names_misses(evaluation):
    _, further, _ = evaluation[1].values()
    misses = [row for row, error in further if abs(error) > 0.15]

    assert fmean(abs(error) for _, error in further) <= 0.08
    assert [(r.system, r.spec.workload, r.spec.gpus, r.spec.batch_size) for r in misses] == [
        ("DGX-1 P100", "vgg19", 8, 32)
    ]


def test_a_fit_to_images_alone_leaves_the_imbalance_of_text_batches_at_zero():
    images = [row for row in estimator.published("fit") if row.spec.workload != "transformer"]

    assert estimator.fit(images).imbalance == 0 < FITTED.imbalance
