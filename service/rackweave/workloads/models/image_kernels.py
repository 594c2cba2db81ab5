"""A Triton kernel that crops, resizes and mirrors many images of different sizes at once."""

from collections.abc import Sequence

import torch
import triton
import triton.language as tl
from torch import Tensor
from triton.language import tensor

from rackweave.workloads.data.images import Crop

_TILE = 16


@triton.jit
def _filter(
    outputs: tensor, start: tensor, extent: tensor, length: tensor, size: tl.constexpr
) -> tuple[tensor, tensor, tensor]:
    """Along one axis, return each output pixel's centre and first input, and the filter's radius.

    The radius grows as the image shrinks, so that every input pixel counts, as it does in Pillow.
    """
    scale = extent * length / size
    centres, radius = start * length + (outputs + 0.5) * scale, tl.maximum(scale, 1.0)
    return centres, tl.floor(centres - radius + 0.5).to(tl.int32), radius


@triton.jit
def _weights(inputs: tensor, centres: tensor, radius: tensor, length: tensor) -> tensor:
    weights = tl.maximum(1 - tl.abs(inputs + 0.5 - centres) / radius, 0.0)
    return tl.where((inputs >= 0) & (inputs < length), weights, 0.0)


@triton.jit
def _crop_and_resize(
    layouts: tensor, crops: tensor, resized: tensor, size: tl.constexpr, tile: tl.constexpr
) -> None:
    """Each program makes one square tile of one image."""
    image = tl.program_id(2).to(tl.int64)
    layout, crop = layouts + 3 * image, crops + 5 * image
    pixels = tl.load(layout).to(tl.pointer_type(tl.uint8))
    height, width = tl.load(layout + 1).to(tl.int32), tl.load(layout + 2).to(tl.int32)
    # A tile's rows are rows of bytes, so neighbouring threads read and write neighbouring bytes.
    rows = (tl.program_id(1) * tile + tl.arange(0, tile))[:, None]
    places = (tl.program_id(0) * 4 * tile + tl.arange(0, 4 * tile))[None, :]
    columns, channels = places // 3, places % 3
    columns = tl.where(tl.load(crop + 4) != 0, size - 1 - columns, columns)
    ys, top, radius_y = _filter(rows, tl.load(crop + 1), tl.load(crop + 3), height, size)
    xs, left, radius_x = _filter(columns, tl.load(crop), tl.load(crop + 2), width, size)

    total = tl.zeros((tile, 4 * tile), tl.float32)
    total_weight = tl.zeros((tile, 4 * tile), tl.float32)
    down = 0
    while down < 2 * radius_y:
        across = 0
        while across < 2 * radius_x:
            y, x = top + down, left + across
            weight = _weights(y, ys, radius_y, height) * _weights(x, xs, radius_x, width)
            total += weight * tl.load(pixels + (y * width + x) * 3 + channels, weight > 0, 0)
            total_weight += weight
            across += 1
        down += 1
    inside = (rows < size) & (places < 3 * size)
    values = (total / tl.where(inside, total_weight, 1.0) + 0.5).to(tl.uint8)
    tl.store(resized + (image * size + rows) * size * 3 + places, values, inside)


def crop_and_resize(
    layouts: Sequence[tuple[int, int, int]], crops: Sequence[Crop], size: int, device: torch.device
) -> Tensor:
    """Return square images. A layout is the address, height and width of packed RGB bytes."""
    resized = torch.empty(len(layouts), size, size, 3, dtype=torch.uint8, device=device)
    if layouts:
        pinned = device.type == "cuda"
        tables = [
            torch.tensor(rows, dtype=dtype, pin_memory=pinned).to(device, non_blocking=True)
            for rows, dtype in ((layouts, torch.int64), (crops, torch.float32))
        ]
        grid = triton.cdiv(3 * size, 4 * _TILE), triton.cdiv(size, _TILE), len(layouts)
        _crop_and_resize[grid](*tables, resized, size, _TILE)
    return resized
