"""The tests of one GPU. Each measures a rate, and checks that what it computed or copied is right.

A CPU can stand in for the GPU, so that a simulated fabric runs the same code.
"""

import math
import time
from collections.abc import Callable
from statistics import median
from typing import Any, NamedTuple

import torch
from torch import Tensor

_PRODUCTS_IN_A_ROUND = 8
_REFERENCE_SIDE = 256
# Rounding to bfloat16 moves an element by up to about 0.02 standard deviations.
_MOST_DEVIATIONS = 0.1
_SHARE_OF_FREE_MEMORY = 0.9
# Multiplying by this odd number spreads a word's position over all of its 64 bits.
_SPREAD = 0x61C8864680B583EB


class Sizes(NamedTuple):
    matrix_side: int
    block_bytes: int
    most_blocks: int
    matrix_seconds: float
    copy_seconds: float


SIZES = {"full": Sizes(8192, 2**28, 2**20, 5, 0.4), "small": Sizes(256, 2**21, 4, 0.05, 0.02)}


def _seconds(work: Callable[[], object], *devices: torch.device) -> float:
    def now() -> float:
        for device in devices:
            if device.type == "cuda":
                torch.cuda.synchronize(device)
        return time.perf_counter()

    started = now()
    work()
    return now() - started


def copy_rate(source: Tensor, target: Tensor, seconds: float, repeats: int = 1) -> float:
    """Copy again and again for some time, and return the median rate in GB/s."""

    def copy() -> None:
        for _ in range(repeats):
            target.copy_(source, non_blocking=True)

    end, rounds = time.monotonic() + seconds, list[float]()
    while len(rounds) < 3 or time.monotonic() < end:
        rounds.append(_seconds(copy, source.device, target.device))
    return repeats * source.nbytes / median(rounds) / 1e9


def pattern(sizes: Sizes, device: torch.device, block: int = 0) -> Tensor:
    """A block of words that differ from each other, and from those of every other block."""
    words = sizes.block_bytes // 8
    return torch.arange(block * words, (block + 1) * words, device=device).mul_(_SPREAD)


def matrix(sizes: Sizes, device: torch.device) -> dict[str, Any]:
    """Multiply random matrices. The CPU checks the first product, and the rest must equal it."""
    side, dtype = sizes.matrix_side, torch.float32
    if device.type == "cuda":
        has_bfloat16 = torch.cuda.get_device_capability(device) >= (8, 0)
        dtype = torch.bfloat16 if has_bfloat16 else torch.float16
    left, right = torch.randn(2, side, side, device=device, dtype=dtype)
    first = left @ right
    step = side // _REFERENCE_SIDE
    expected = left[::step].cpu().double() @ right[:, ::step].cpu().double()
    error = (first[::step, ::step].cpu().double() - expected).abs()
    wrong = int(not (error <= _MOST_DEVIATIONS * math.sqrt(side)).all())
    products = [torch.empty_like(first) for _ in range(_PRODUCTS_IN_A_ROUND)]

    def multiply() -> None:
        for product in products:
            torch.matmul(left, right, out=product)

    end, rounds = time.monotonic() + sizes.matrix_seconds, list[float]()
    while not rounds or time.monotonic() < end:
        rounds.append(_seconds(multiply, device))
        # cuBLAS gives the same bits each time, on one GPU and one stream.
        wrong += sum(not torch.equal(product, first) for product in products)
    return {
        "matrix_tflops": len(products) * 2 * side**3 / median(rounds) / 1e12,
        "wrong_products": wrong,
    }


def memory(sizes: Sizes, device: torch.device) -> dict[str, Any]:
    """Fill most of the free memory and read it back, and then do so with every bit inverted."""
    count = sizes.most_blocks
    if device.type == "cuda":
        torch.cuda.empty_cache()
        free = torch.cuda.mem_get_info(device)[0] * _SHARE_OF_FREE_MEMORY
        count = max(min(count, int(free // sizes.block_bytes) - 3), 2)  # Comparing needs room too.
    blocks = [pattern(sizes, device, index) for index in range(count)]
    wrong = 0
    for flip in (0, -1):
        for index, block in enumerate(blocks):
            wrong += int((block != pattern(sizes, device, index).bitwise_xor_(flip)).sum())
            block.bitwise_not_()
    return {
        # A copy reads each byte and writes it.
        "memory_gbytes_per_s": 2 * copy_rate(blocks[0], blocks[1], sizes.copy_seconds, repeats=20),
        "memory_tested_gib": count * sizes.block_bytes / 2**30,
        "wrong_words": wrong,
    }


def host_link(sizes: Sizes, device: torch.device) -> dict[str, Any]:
    """Copy a block from the host's memory to the GPU, and back."""
    sent = pattern(sizes, torch.device("cpu"))
    returned = torch.zeros_like(sent)
    if device.type == "cuda":
        sent, returned = sent.pin_memory(), returned.pin_memory()
    there = torch.empty_like(sent, device=device)
    return {
        "from_host_gbytes_per_s": copy_rate(sent, there, sizes.copy_seconds),
        "to_host_gbytes_per_s": copy_rate(there, returned, sizes.copy_seconds),
        "host_link_corrupts": not torch.equal(sent, returned),
    }


def shared_host_link(sizes: Sizes, device: torch.device) -> dict[str, Any]:
    """Copy from the host's memory, while the other GPUs do the same."""
    sent = torch.zeros(sizes.block_bytes, dtype=torch.uint8, pin_memory=device.type == "cuda")
    rate = copy_rate(sent, torch.empty_like(sent, device=device), 4 * sizes.copy_seconds)
    return {"together_gbytes_per_s": rate}


def peer_link(sizes: Sizes, source: torch.device, target: torch.device) -> dict[str, Any]:
    sent = pattern(sizes, source)
    received = torch.zeros_like(sent, device=target)
    rate = copy_rate(sent, received, sizes.copy_seconds / 4)
    return {"gbytes_per_s": rate, "corrupts": not torch.equal(received, pattern(sizes, target))}
