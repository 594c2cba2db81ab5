"""Holds the language model's kernels to PyTorch: on a GPU, or else in Triton's interpreter."""

import torch

from rackweave.workloads.models import chunked_loss, fp8, llama_kernels

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"


def check_cross_entropy(words, dtype):
    scores = (4 * torch.randn(5, words, device=DEVICE)).to(dtype)
    targets = torch.tensor([0, 1, 17, words // 2, words - 1], device=DEVICE)
    expected = chunked_loss.cross_entropy_and_gradient(scores, targets)

    found = llama_kernels.cross_entropy_and_gradient(scores.clone(), targets)

    torch.testing.assert_close(found[0], expected[0])
    torch.testing.assert_close(found[1], expected[1], rtol=0.01, atol=1e-9)


def check_cast(source, dtype):
    # Values that 8 bits hold exactly, since the interpreter does not round as a GPU does.
    x = (1 + 8 * torch.rand(144, 272)).to(dtype).float() * torch.randn(144, 272).sign() / 4
    x, scale = x.to(source), torch.tensor(0.25)
    expected = fp8.cast_both_ways(x, scale, dtype)
    found = [torch.zeros_like(tensor, device=DEVICE) for tensor in expected]

    llama_kernels.cast_both_ways(x.to(DEVICE), scale.to(DEVICE), *found)

    for ours, theirs in zip(found, expected, strict=True):
        assert torch.equal(ours.float().cpu(), theirs.float())


if __name__ == "__main__":
    torch.manual_seed(0)
    check_cross_entropy(1000, torch.float32)
    check_cross_entropy(128_256, torch.bfloat16)
    for source in (torch.float32, torch.bfloat16):
        check_cast(source, torch.float8_e4m3fn)
        check_cast(source, torch.float8_e5m2)
    print("the kernels agree with PyTorch")
