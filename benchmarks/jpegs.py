"""JPEG files like ImageNet's in size, and how fast this host's cores can decode them."""

import multiprocessing
import os
import random
import time
from pathlib import Path

import numpy as np
from PIL import Image

from rackweave.workloads.data.images import decode, keep_freed_memory

_FILES, _CLASSES, _SIZE = 4000, 10, (500, 375)
_SECONDS = 8


def _write(path: Path) -> None:
    rng = np.random.default_rng(int(path.stem))
    coarse = Image.fromarray(rng.integers(0, 256, (24, 32, 3), dtype=np.uint8))
    grain = rng.normal(0, 18, (_SIZE[1], _SIZE[0], 1))
    pixels = np.asarray(coarse.resize(_SIZE, Image.Resampling.BICUBIC)) + grain
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels.clip(0, 255).astype(np.uint8)).save(path, quality=92)


def write(folder: Path) -> float:
    """Return their mean size in kB."""
    paths = [folder / f"class-{n % _CLASSES}" / f"{n}.jpg" for n in range(_FILES)]
    with multiprocessing.Pool() as pool:
        pool.map(_write, paths)
    return sum(path.stat().st_size for path in paths) / _FILES / 1000


def _decode_for_a_while(paths: list[Path]) -> float:
    files, rng = [path.read_bytes() for path in paths], random.Random(0)
    keep_freed_memory()
    done, started = 0, time.perf_counter()
    while (took := time.perf_counter() - started) < _SECONDS:
        done += decode(files[done % len(files)], 224, rng) is not None
    return done / took


def decoding_rate(folder: Path) -> float:
    """Every core decodes and crops from memory, and hands nothing on: the most that it can do."""
    paths, cores = sorted(folder.glob("*/*.jpg")), len(os.sched_getaffinity(0))
    with multiprocessing.Pool(cores) as pool:
        return sum(pool.map(_decode_for_a_while, [paths[n::cores] for n in range(cores)], 1))
