"""Decoding images, in loader processes."""

import io
import itertools
import math
import os
import random
import time
from collections import deque
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from PIL import Image
from torch import Tensor
from torch.utils.data import IterableDataset, get_worker_info

from rackweave.workloads.data.holdout import split
from rackweave.workloads.data.image_index import ImageIndex

# Pillow goes by content, not by name, and would hand some other formats to outside programs.
_FORMATS = ("JPEG", "PNG", "BMP", "GIF", "PPM", "TIFF", "WEBP")
_MOST_NAMED = 10
_READERS = 2
_READ_TOGETHER = 16


def decode(data: bytes, size: int, rng: random.Random | None) -> np.ndarray | None:
    """A random crop, resized, and mirrored half of the time. Without `rng`, the middle."""
    try:
        with Image.open(io.BytesIO(data), formats=_FORMATS) as image:
            left, top, across, down = _crop(image.width / image.height, rng)
            # A large JPEG is far cheaper to decode at a half, a quarter or an eighth of its size.
            image.draft(None, (math.ceil(size / across), math.ceil(size / down)))
            width, height = image.size
            right, bottom = min(left + across, 1), min(top + down, 1)
            box = (left * width, top * height, right * width, bottom * height)
            # Converting 16-bit grey would clip it to white rather than scale it.
            source = image.point(lambda v: v / 256) if image.mode.startswith("I;16") else image
            source = source if source.mode == "RGB" else source.convert("RGB")
            resized = source.resize((size, size), Image.Resampling.BILINEAR, box)
    except Exception:  # What a decoder raises on a damaged file has no one type.
        return None
    mirror = rng is not None and rng.random() < 0.5
    return np.asarray(resized.transpose(Image.Transpose.FLIP_LEFT_RIGHT) if mirror else resized)


def _crop(aspect: float, rng: random.Random | None) -> tuple[float, float, float, float]:
    """Left, top, width and height, as shares of the image's."""
    area, ratio = 0.65, 1.0
    if rng:
        area, ratio = rng.uniform(0.35, 1), math.exp(rng.uniform(math.log(3 / 4), math.log(4 / 3)))
    across, down = (
        min(1, math.sqrt(area * ratio / aspect)),
        min(1, math.sqrt(area * aspect / ratio)),
    )
    x, y = (rng.random(), rng.random()) if rng else (0.5, 0.5)
    return x * (1 - across), y * (1 - down), across, down


class Chunk(NamedTuple):
    pixels: Tensor
    labels: list[int]
    skipped: list[int]
    reading_seconds: float
    """Only the wait: reading that keeps ahead of the decoder costs nothing."""
    busy_seconds: float


@dataclass
class ImageChunks(IterableDataset[Chunk]):
    """Endless chunks of decoded images. They are smaller than a batch, so little lies in wait.

    In each epoch, every loader of every rank takes its own slice of one shared shuffle.
    """

    folder: Path
    size: int
    chunk: int
    seed: int
    rank: int = 0
    ranks: int = 1
    validates: bool = False
    cold: bool = False

    def _numbers(self, index: ImageIndex, share: int, shares: int) -> Iterator[int]:
        numbers = split(len(index), self.validates, self.seed)[0]
        # Shards are made to be read in order, which is safe where neighbours differ in class.
        run = min(_READ_TOGETHER, -(-len(numbers) // shares)) if index.neighbours_differ() else 1
        runs = -(-len(numbers) // run)
        shuffler = np.random.default_rng(self.seed)
        while True:
            for start in shuffler.permutation(runs)[share % runs :: shares] * run:
                yield from numbers[start : start + run].tolist()

    def __iter__(self) -> Iterator[Chunk]:
        index = ImageIndex(self.folder, self.cold)
        worker = get_worker_info()
        loader, loaders = (worker.id, worker.num_workers) if worker else (0, 1)
        if worker:
            os.nice(5)  # There is a loader for every core, and the GPU's feeder must not wait.
        rng = random.Random(f"{self.seed}/{self.rank}/{loader}")
        numbers = self._numbers(index, self.rank * loaders + loader, self.ranks * loaders)
        bad: set[int] = set()

        def read(group: list[int]) -> list[tuple[int, bytes]]:
            return [(number, index.read(number)) for number in group]

        with ThreadPoolExecutor(_READERS) as readers:
            reads = (
                readers.submit(read, list(itertools.islice(numbers, self.chunk)))
                for _ in itertools.count()
            )
            ahead = deque(itertools.islice(reads, _READERS))
            while True:
                started = time.perf_counter()
                files = ahead.popleft().result()
                waited = time.perf_counter() - started
                ahead.append(next(reads))
                pixels = torch.empty(self.chunk, self.size, self.size, 3, dtype=torch.uint8)
                # Decoded straight into shared memory, or the loader would copy it there.
                array = (pixels.share_memory_() if worker else pixels).numpy()
                labels: list[int] = []
                skipped = []
                for number, data in files:
                    if (image := decode(data, self.size, rng)) is not None:
                        array[len(labels)] = image
                        labels.append(index.label(number))
                    elif number not in bad:
                        if len(bad) < _MOST_NAMED:
                            print(f"cannot decode {index.name(number)}; skipped")
                        bad.add(number)
                        skipped.append(number)
                yield Chunk(
                    pixels[: len(labels)], labels, skipped, waited, time.perf_counter() - started
                )
