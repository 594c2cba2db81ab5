"""Processes that read and decode images endlessly, into memory shared with the trainer.

PyTorch's DataLoader maps fresh memory for every batch and copies it twice. That slows training on a
host that can only just decode fast enough. If the GPU decodes, ordinary JPEG files are handed over
as they are.
"""

import gc
import itertools
import math
import mmap
import multiprocessing
import os
import queue
import random
import time
from collections import deque
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from rackweave.workloads.data import images
from rackweave.workloads.data.holdout import split
from rackweave.workloads.data.image_index import ImageIndex
from rackweave.workloads.job_folder import WorkloadError

_SLOTS = 3
_READERS = 2
_READ_TOGETHER = 16
_MAX_LOGGED_FAULTS = 10


class Jpeg(NamedTuple):
    """An image that is left for the GPU to decode."""

    number: int
    label: int
    crop: images.Crop
    length: int


class Chunk(NamedTuple):
    labels: list[int]
    """Those of the decoded images."""
    jpegs: list[Jpeg]
    skipped: list[int]
    reading_seconds: float
    """Time spent waiting for files. Reading that keeps ahead of the decoder does not count."""
    busy_seconds: float
    read_bytes: int


@dataclass(frozen=True)
class Loaders:
    """In each epoch, every loader of every rank takes its own slice of one shared shuffle."""

    folder: Path
    size: int
    chunk: int
    """Images handed over at once. Fewer than a batch, to keep the buffers small."""
    count: int = 1
    seed: int = 0
    rank: int = 0
    ranks: int = 1
    validates: bool = False
    cold: bool = False
    gpu_decodes: bool = False

    @property
    def max_prefetched(self) -> int:
        """The most chunks that can be read or decoded before they are requested."""
        return self.count * (_SLOTS + _READERS + 1)

    def start(self) -> Iterator[tuple[np.ndarray, list[np.ndarray], Chunk]]:
        """Start the loaders, and yield each chunk with its decoded images and its JPEG files.

        The images are valid until the next chunk is requested.
        Chunks come as they are ready: round-robin order would go at the slowest loader's pace.
        """
        slots = _shared(self.count, _SLOTS, self.chunk, self.size, self.size, 3)
        files = _shared(self.count, _SLOTS, self.chunk * images.MAX_GPU_FILE_BYTES)
        images.keep_freed_memory()
        context = multiprocessing.get_context("fork")
        filled = context.Queue()
        free = [context.Semaphore(_SLOTS) for _ in range(self.count)]
        processes = [
            context.Process(
                target=self._load, args=(n, slots[n], files[n], free[n], filled), daemon=True
            )
            for n in range(self.count)
        ]
        gc.freeze()  # A loader must not finalise the garbage that it inherits, such as GPU memory.
        for process in processes:
            process.start()
        gc.unfreeze()
        try:
            while True:
                if not all(process.is_alive() for process in processes):
                    raise WorkloadError("a process that decodes images has ended; see the log")
                try:
                    loader, slot, chunk = filled.get(timeout=1)
                except queue.Empty:
                    continue
                ends = [0, *itertools.accumulate(jpeg.length for jpeg in chunk.jpegs)]
                packed = files[loader, slot, : ends[-1]].copy()
                jpegs = [packed[start:end] for start, end in itertools.pairwise(ends)]
                yield slots[loader, slot, : len(chunk.labels)], jpegs, chunk
                free[loader].release()
        finally:
            for process in processes:
                if process.is_alive():
                    process.kill()
                    process.join()

    def numbers(self, index: ImageIndex, loader: int) -> Iterator[int]:
        share, shares = self.rank * self.count + loader, self.ranks * self.count
        numbers = split(len(index), self.validates, self.seed)[0]
        # Shards are made to be read in order, which is safe where neighbours differ in class.
        run = min(_READ_TOGETHER, -(-len(numbers) // shares)) if index.neighbours_differ() else 1
        runs = -(-len(numbers) // run)
        shuffler = np.random.default_rng(self.seed)
        while True:
            for start in shuffler.permutation(runs)[share % runs :: shares] * run:
                yield from numbers[start : start + run].tolist()

    def _files(self, index: ImageIndex, loader: int) -> Iterator[list[tuple[int, bytes]]]:
        def read(group: list[int]) -> list[tuple[int, bytes]]:
            return [(number, index.read(number)) for number in group]

        numbers, readers = self.numbers(index, loader), ThreadPoolExecutor(_READERS)
        reads = (
            readers.submit(read, list(itertools.islice(numbers, self.chunk)))
            for _ in itertools.count()
        )
        ahead = deque(itertools.islice(reads, _READERS))
        for later in reads:
            ahead.append(later)
            yield ahead.popleft().result()

    def _load(
        self, loader: int, slots: np.ndarray, files: np.ndarray, free: Any, filled: Any
    ) -> None:
        os.nice(5)  # There is a loader for every core, and they must not delay the training loop.
        parent = os.getppid()
        index = ImageIndex(self.folder, self.cold)
        groups = self._files(index, loader)
        rng = random.Random(f"{self.seed}/{self.rank}/{loader}")
        bad: set[int] = set()
        for slot in itertools.cycle(range(_SLOTS)):
            while not free.acquire(timeout=1):
                if os.getppid() != parent:
                    os._exit(0)
            started, used = time.perf_counter(), time.process_time()
            group = next(groups)
            # Subtract the readers' CPU time, which was not spent waiting for storage.
            waited = max(time.perf_counter() - started - (time.process_time() - used), 0)
            labels: list[int] = []
            jpegs, skipped, end = [], [], 0
            for number, data in group:
                if self.gpu_decodes and (crop := images.crop_for_gpu(data, rng)):
                    files[slot, end : end + len(data)] = np.frombuffer(data, np.uint8)
                    end += len(data)
                    jpegs.append(Jpeg(number, index.label(number), crop, len(data)))
                elif (image := images.decode(data, self.size, rng)) is not None:
                    slots[slot, len(labels)] = image
                    labels.append(index.label(number))
                elif number not in bad:
                    if len(bad) < _MAX_LOGGED_FAULTS:
                        print(f"cannot decode {index.name(number)}; skipped")
                    bad.add(number)
                    skipped.append(number)
            busy, size = time.perf_counter() - started, sum(len(data) for _, data in group)
            filled.put((loader, slot, Chunk(labels, jpegs, skipped, waited, busy, size)))


def _shared(*shape: int) -> np.ndarray:
    """Bytes that forked processes share. They take memory only once they are written."""
    return np.frombuffer(mmap.mmap(-1, math.prod(shape)), np.uint8).reshape(shape)
