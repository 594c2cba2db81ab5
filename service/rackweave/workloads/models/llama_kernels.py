"""Triton kernels for the language model: its cross-entropy, and the cast to 8 bits."""

import torch
import triton
import triton.language as tl
from torch import Tensor
from triton.language import tensor

_SCORES_AT_ONCE = 8192
_TILE = 128


@triton.jit
def _cross_entropy(
    scores: tensor, targets: tensor, losses: tensor, words: tl.constexpr, block: tl.constexpr
) -> None:
    """Read one token's scores to sum them, and again to overwrite them."""
    token = tl.program_id(0).to(tl.int64)
    row, target = scores + token * words, tl.load(targets + token)
    target_score = tl.load(row + target).to(tl.float32)
    largest, total = -float("inf"), 0.0
    for start in range(0, words, block):
        columns = start + tl.arange(0, block)
        some = tl.load(row + columns, columns < words, -float("inf")).to(tl.float32)
        before, largest = largest, tl.maximum(largest, tl.max(some))
        total = total * tl.exp(before - largest) + tl.sum(tl.exp(some - largest))
    log_total = largest + tl.log(total)
    tl.store(losses + token, log_total - target_score)
    tl.debug_barrier()  # Every thread must have read the target's score before one overwrites it.
    for start in range(0, words, block):
        columns = start + tl.arange(0, block)
        some = tl.load(row + columns, columns < words).to(tl.float32)
        gradient = tl.exp(some - log_total) - (columns == target).to(tl.float32)
        tl.store(row + columns, gradient, columns < words)


def cross_entropy_and_gradient(scores: Tensor, targets: Tensor) -> tuple[Tensor, Tensor]:
    """As the function of this name in `chunked_loss`, but the gradient replaces the scores."""
    tokens, words = scores.shape
    losses = scores.new_empty(tokens, dtype=torch.float32)
    _cross_entropy[tokens,](
        scores, targets.contiguous(), losses, words, _SCORES_AT_ONCE, num_warps=16
    )
    return losses, scores


@triton.jit
def _cast(source: tensor, factor: tensor, target: tensor, inside: tensor) -> None:
    values = tl.load(source, inside).to(tl.float32) * factor
    tl.store(target, values.to(target.dtype.element_ty), inside)


@triton.jit
def _cast_both_ways(
    x: tensor,
    scale: tensor,
    by_rows: tensor,
    by_columns: tensor,
    height: tensor,
    width: tensor,
    tile: tl.constexpr,
) -> None:
    """Two neighbouring programs read each tile, and each writes it one way.

    One program must not write both. Triton 3.6 miscompiles that for an H200, and a quarter of the
    transpose comes out wrong (see triton-lang/triton#11111).
    """
    rows = (tl.program_id(1) * tile + tl.arange(0, tile)).to(tl.int64)[:, None]
    columns = (tl.program_id(0) // 2 * tile + tl.arange(0, tile)).to(tl.int64)[None, :]
    inside = (rows < height) & (columns < width)
    source, factor = x + rows * width + columns, 1 / tl.load(scale)
    if tl.program_id(0) % 2 == 0:
        _cast(source, factor, by_rows + rows * width + columns, inside)
    else:
        _cast(source, factor, by_columns + columns * height + rows, inside)


def cast_both_ways(x: Tensor, scale: Tensor, by_rows: Tensor, by_columns: Tensor) -> None:
    """Write `x / scale` to `by_rows` and its transpose to `by_columns`, in one pass."""
    height, width = x.shape
    _cast_both_ways[2 * triton.cdiv(width, _TILE), triton.cdiv(height, _TILE)](
        x.contiguous(), scale, by_rows, by_columns, height, width, _TILE, num_warps=8
    )
