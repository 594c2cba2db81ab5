"""The language model is Llama, and its chunked loss, 8-bit products and shards compute the same."""

import subprocess
import sys
from unittest.mock import Mock

import pytest
import torch
from torch.nn import functional
from torch.utils.flop_counter import FlopCounterMode

from rackweave.workloads.models import chunked_loss
from rackweave.workloads.models.fp8 import Fp8Linear
from rackweave.workloads.models.llama import Llama, LlamaShape
from rackweave.workloads.training import flops
from tests.support.processes import ROOT, environment
from tests.support.workloads import task


def relative_error(found, expected):
    return ((found - expected).norm() / expected.norm()).item()


@pytest.mark.system
@pytest.mark.parametrize(
    ("size", "published"), [("1b", 1_235_814_400), ("3b", 3_212_749_824), ("8b", 8_030_261_248)]
)
def test_each_size_has_the_parameters_of_its_llama(size, published, tmp_path):
    model = task(tmp_path, "meta", workload="llm", model_size=size).model()

    assert sum(parameter.numel() for parameter in model.parameters()) == published


@pytest.mark.system
@pytest.mark.parametrize("tied", [True, False])
def test_the_loss_and_gradients_are_those_of_hugging_faces_llama(tied, monkeypatch):
    from benchmarks.stock_llm import in_their_names, their_loss, their_model

    monkeypatch.setattr(chunked_loss, "CHUNK_TOKENS", 40)  # Two whole chunks, and part of one.
    torch.manual_seed(0)
    ours = Llama(LlamaShape(2, 64, 4, 2, 96, vocabulary=50, tied_embeddings=tied), 32)
    for parameter in ours.parameters():  # At their first size, positions would hardly matter.
        parameter.data += 0.2 * torch.randn_like(parameter)
    theirs, sequences = their_model(ours), torch.randint(50, (3, 33))

    losses = ours(sequences), their_loss(theirs, sequences)
    sum(losses).backward()

    torch.testing.assert_close(*losses)
    for parameter in ours.parameters():
        parameter.data = parameter.grad
    gradients = in_their_names(ours)
    for name, parameter in theirs.named_parameters():
        assert relative_error(gradients[name], parameter.grad) < 1e-4, name


@pytest.mark.parametrize(
    ("dtype", "key_heads"), [(torch.bfloat16, 2), (torch.float16, 4), (torch.float32, 4)]
)
def test_queries_share_keys_only_where_a_gpu_has_a_fused_kernel_for_that(
    dtype, key_heads, monkeypatch
):
    attend = Mock(wraps=functional.scaled_dot_product_attention)
    monkeypatch.setattr(functional, "scaled_dot_product_attention", attend)
    model = Llama(LlamaShape(1, 64, 4, 2, 96, vocabulary=50), 32)

    with torch.autocast("cpu", dtype, enabled=dtype is not torch.float32):
        model(torch.randint(50, (1, 33)))

    assert [part.shape[1] for part in attend.call_args.args] == [4, key_heads, key_heads]


@pytest.mark.system
def test_the_chunked_loss_is_the_stock_cross_entropy(monkeypatch):
    monkeypatch.setattr(chunked_loss, "CHUNK_TOKENS", 4)
    inputs = torch.randn(10, 8, requires_grad=True), torch.randn(30, 8, requires_grad=True)
    targets = torch.randint(30, (10,))

    ours = chunked_loss.mean_loss(*inputs, targets, chunked_loss.cross_entropy_and_gradient)
    stock = functional.cross_entropy(functional.linear(*inputs), targets)

    torch.testing.assert_close(ours, stock)
    torch.testing.assert_close(*(torch.autograd.grad(3 * loss, inputs) for loss in (ours, stock)))


@pytest.mark.system
@pytest.mark.parametrize("magnitude", [1e-6, 1, 1e4])
def test_an_fp8_layer_is_as_close_to_the_exact_one_as_eight_bits_allow(magnitude):
    torch.manual_seed(0)
    layer = Fp8Linear(32, 48, bias=False)
    x, pull = (magnitude * torch.randn(2, 16, width) for width in (32, 48))
    x.requires_grad_()

    def outcome(out):
        return out, *torch.autograd.grad(out, (x, layer.weight), pull.to(out.dtype))

    exact = outcome(functional.linear(x, layer.weight))
    for found, expected in zip(outcome(layer(x)), exact, strict=True):
        assert 0.01 < relative_error(found, expected) < 0.08  # bfloat16 would be below 0.01.
    assert not layer(torch.zeros(16, 32)).any()


@pytest.mark.system
def test_the_flops_of_a_token_are_those_that_pytorch_counts(tmp_path):
    made = task(tmp_path, "meta", workload="llm", preset="full")
    model, shape = made.model(), made.describe()
    tokens = shape["sequence_tokens"]

    with FlopCounterMode(display=False) as counter:
        model.blocks[0](torch.empty(1, tokens, shape["width"], device="meta"), model.cos, model.sin)

    counts = counter.get_flop_counts()["Global"]
    weights = counts.pop(torch.ops.aten.mm)
    block = weights + sum(counts.values()) / 2  # PyTorch counts the masked half of attention too.
    forward = shape["layers"] * block / tokens + 2 * model.head.numel()
    assert shape["flops_per_token"] == 3 * forward


def test_utilisation_is_of_all_the_gpus_and_unknown_if_one_peak_is():
    assert flops.utilization(650.5e12, [989, 312]) == {
        "model_flops_utilization": 0.5,
        "peak_tflops": 1301,
    }
    assert flops.utilization(650.5e12, [989, None]) == {}


@pytest.mark.system
def test_the_gpu_kernels_agree_with_pytorch():
    """In a process of its own, since Triton reads this switch as it is imported."""
    pytest.importorskip("triton")
    command = [sys.executable, "-m", "tests.support.llm_kernel_check"]

    subprocess.run(command, env=environment() | {"TRITON_INTERPRET": "1"}, cwd=ROOT, check=True)


@pytest.mark.thorough
@pytest.mark.system
def test_three_processes_that_each_hold_a_third_reach_the_same_weights(processes, tmp_path):
    command = [sys.executable, "-m", "tests.support.sharding_check", tmp_path]
    shared = environment() | {"GLOO_SOCKET_IFNAME": "lo", "OMP_NUM_THREADS": "1"}
    started = [processes.start(command, shared | {"RANK": rank}, cwd=ROOT) for rank in "012"]
    assert [process.wait() for process in started] == [0, 0, 0]

    ranks = [torch.load(tmp_path / f"{rank}.pt") for rank in "012"]

    reference = ranks[0]["replicated"]["weights"]
    apart = (reference - ranks[0]["alone"]["weights"]).norm()
    assert apart > 0.01  # Otherwise the comparisons below would prove nothing.
    for found in ranks:
        for strategy in ("replicated", "sharded", "parameter_server_cpu"):
            assert (found[strategy]["weights"] - reference).norm() < 1e-3 * apart, strategy
        assert found["sharded"]["held"] == pytest.approx(len(reference) / 3, rel=0.05)
