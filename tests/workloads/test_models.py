"""The networks are the standard ones, and their fast forms compute the same."""

import subprocess
import sys

import pytest
import torch

from rackweave.workloads.models import layers, packed
from rackweave.workloads.models.transformer import PAD, Transformer, TransformerShape
from tests.support.processes import ROOT, environment
from tests.support.workloads import task


@pytest.mark.system
@pytest.mark.parametrize(
    ("workload", "published"),
    [("resnet50", 25_557_032), ("vgg19", 143_667_240), ("transformer", 210_882_560)],
)
def test_the_full_presets_are_the_standard_models(workload, published, tmp_path):
    with torch.device("meta"):
        model = task(tmp_path, "meta", workload=workload, preset="full").model()

    assert sum(parameter.numel() for parameter in model.parameters()) == published


def test_the_resnet_strides_in_its_three_by_three_convolutions(tmp_path):
    first_of_second_stage = task(tmp_path).model().network.blocks[1].residual

    found = [layer for layer in first_of_second_stage if isinstance(layer, torch.nn.Conv2d)]
    assert [(c.kernel_size[0], c.stride[0]) for c in found] == [(1, 1), (3, 2), (1, 1)]


def test_the_transformer_sees_neither_the_future_nor_padding():
    model = Transformer(TransformerShape(2, 16, 2, 32, vocabulary=20, dropout=0))

    def first_two(source, previous):
        return model.scores(torch.tensor([source]), torch.tensor([previous]))[0, :2]

    plain = first_two([5, 6], [2, 7, 8])
    assert torch.allclose(plain, first_two([5, 6, PAD, PAD], [2, 7, 9]), atol=1e-5)
    assert not torch.allclose(plain, first_two([5, 9], [2, 7, 8]), atol=1e-5)


@pytest.mark.parametrize("workload", ["resnet50", pytest.param("vgg19", marks=pytest.mark.system)])
def test_an_image_models_fast_form_has_the_same_loss_and_gradients(workload, tmp_path):
    made = task(tmp_path, workload=workload)
    model, pixels = made.model().double().network, torch.randn(4, 3, 32, 32).double()

    def outcome(fast):
        torch.manual_seed(0)
        scores = model(pixels, fast)
        return [scores, *torch.autograd.grad(scores.square().sum(), list(model.parameters()))]

    torch.testing.assert_close(outcome(fast=True), outcome(fast=False))


@pytest.mark.parametrize("window", [2, 3])
def test_pooling_sends_a_ties_gradient_where_pytorch_does(window):
    ties = torch.randint(3, (2, 2, 8, 6)).float().requires_grad_()
    pull = torch.randn(2, 2, 4, 3)

    ours = layers.max_pool(ties, window)
    stock = torch.nn.functional.max_pool2d(ties, window, 2, padding=window - 2)

    assert torch.equal(ours, stock)
    torch.testing.assert_close(*(torch.autograd.grad(out, ties, pull) for out in (ours, stock)))


def test_hashed_dropout_drops_its_share_with_no_pattern():
    seeds = torch.tensor([1234567, 2**31 - 5], dtype=torch.int32)

    first, second = (packed.dropout(torch.ones(1000, 1024), seed, 0.1) for seed in seeds)

    assert (first == 0).float().mean().item() == pytest.approx(0.1, abs=0.002)
    assert first.mean().item() == pytest.approx(1, abs=0.002)
    others = [second, first.roll(1, 0), first.roll(1, 1)]
    correlations = torch.corrcoef(torch.stack([first, *others]).flatten(1))[0, 1:]
    assert correlations.abs().max() < 0.005


@pytest.mark.system
def test_the_packed_transformer_and_its_kernels_agree_with_the_stock_layers():
    """In a process of its own, since Triton reads this switch as it is imported."""
    pytest.importorskip("triton")
    command = [sys.executable, "-m", "tests.support.packed_check"]

    subprocess.run(command, env=environment() | {"TRITON_INTERPRET": "1"}, cwd=ROOT, check=True)
