"""A linear layer whose three matrix products run in 8-bit floating point.

Each operand is scaled so that its largest value is the largest of its 8-bit type. Inputs and
weights use E4M3, which is the more precise, and gradients use E5M2, which has the wider range.
The weights themselves, and the sums inside each product, keep their higher precision.
"""

from typing import Any

import torch
from torch import Tensor, nn

_VALUES, _GRADIENTS = torch.float8_e4m3fn, torch.float8_e5m2
_SMALLEST_RANGE = 1e-12  # So that a tensor of zeros is not divided by zero.


def _empty_both_ways(x: Tensor, _: Tensor, dtype: torch.dtype) -> tuple[Tensor, Tensor]:
    return x.new_empty(x.shape, dtype=dtype), x.new_empty(x.shape[::-1], dtype=dtype)


@torch.library.custom_op("rackweave::cast_both_ways", mutates_args=())
def cast_both_ways(x: Tensor, scale: Tensor, dtype: torch.dtype) -> tuple[Tensor, Tensor]:
    """Return `x / scale` and its transpose, each laid out row by row."""
    by_rows, by_columns = _empty_both_ways(x, scale, dtype)
    if x.is_cuda:
        from rackweave.workloads.models import llama_kernels  # Only GPU builds have Triton.

        llama_kernels.cast_both_ways(x, scale, by_rows, by_columns)
    else:
        by_columns.copy_(by_rows.copy_(x.float() * scale.reciprocal()).T)
    return by_rows, by_columns


cast_both_ways.register_fake(_empty_both_ways)


def _quantize(x: Tensor, dtype: torch.dtype) -> tuple[Tensor, Tensor, Tensor]:
    """Return `x` in 8 bits, its transpose, and the scale by which to multiply them to get `x`."""
    # Taking each row's largest first lets the compiler do that in the kernel that produces `x`.
    largest = x.abs().amax(dim=1).amax().float()
    scale = largest.clamp(min=_SMALLEST_RANGE) / torch.finfo(dtype).max
    by_rows, by_columns = cast_both_ways(x, scale, dtype)
    return by_rows, by_columns, scale


def _product(a: Tensor, b: Tensor, a_scale: Tensor, b_scale: Tensor, fast: bool = False) -> Tensor:
    """Compute `a @ b.T`, the only layout that the 8-bit kernels have. `fast` sums less exactly."""
    return torch._scaled_mm(a, b.T, a_scale, b_scale, out_dtype=torch.bfloat16, use_fast_accum=fast)


class _Linear(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, weight: Tensor) -> Tensor:
        x, x_transposed, x_scale = _quantize(x, _VALUES)
        weight, weight_transposed, weight_scale = _quantize(weight, _VALUES)
        ctx.save_for_backward(x_transposed, x_scale, weight_transposed, weight_scale)
        return _product(x, weight, x_scale, weight_scale, fast=True)

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor, Tensor]:
        x_transposed, x_scale, weight_transposed, weight_scale = ctx.saved_tensors
        gradient, gradient_transposed, scale = _quantize(gradients[0], _GRADIENTS)
        return (
            _product(gradient, weight_transposed, scale, weight_scale),
            _product(gradient_transposed, x_transposed, scale, x_scale),
        )


class Fp8Linear(nn.Linear):
    """Has no bias, and returns bfloat16. Every dimension must be a multiple of 16."""

    def forward(self, input: Tensor) -> Tensor:
        out: Tensor = _Linear.apply(input.flatten(0, -2), self.weight)  # type: ignore[no-untyped-call]
        return out.view(*input.shape[:-1], -1)
