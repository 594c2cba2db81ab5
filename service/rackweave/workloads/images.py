"""A folder of images by class: finding the files, and decoding them into batches."""

import math
import os
import random
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from torch import Tensor
from torch.utils.data import IterableDataset, get_worker_info

from rackweave.workloads.order import WorkloadError

_SUFFIXES = {".jpg", ".jpeg", ".png", ".bmp", ".gif", ".ppm", ".pgm", ".tif", ".tiff", ".webp"}
# Pillow goes by content, not by name, and would hand some other formats to outside programs.
_FORMATS = ("JPEG", "PNG", "BMP", "GIF", "PPM", "TIFF", "WEBP")
_MOST_NAMED = 10


def _is_clutter(name: str) -> bool:
    """What macOS, Jupyter and their like leave in a folder."""
    return name.startswith(".") or name == "__MACOSX"


def index(folder: Path, roots: Sequence[str]) -> dict[str, list[str]]:
    """The image files of each class. Links are followed, but not out of `roots`."""

    def check(path: str) -> str:
        target = Path(path).resolve()
        if not any(target.is_relative_to(root) for root in roots):
            raise WorkloadError(f"data.images: {path} is a link that leaves the agent's data roots")
        return str(target)

    def files(directory: str, seen: set[str]) -> Iterator[str]:
        if (real := check(directory)) in seen:
            return
        seen.add(real)
        for entry in sorted(os.scandir(directory), key=lambda entry: entry.name):
            if _is_clutter(entry.name):
                continue
            if entry.is_dir():
                yield from files(entry.path, seen)
            elif entry.is_file() and Path(entry.name).suffix.lower() in _SUFFIXES:
                yield check(entry.path) if entry.is_symlink() else entry.path

    try:
        names = sorted(p.name for p in folder.iterdir() if p.is_dir() and not _is_clutter(p.name))
        found = {name: list(files(str(folder / name), {str(folder)})) for name in names}
    except OSError as error:
        raise WorkloadError(
            f"data.images: cannot read {error.filename}: {error.strerror}"
        ) from None
    classes = {name: paths for name, paths in found.items() if paths}
    if len(classes) < 2:
        raise WorkloadError(
            f"data.images: {folder} must hold a folder of images for each class, "
            f"and two classes at least; it has {len(classes)}"
        )
    return classes


def _decode(path: bytes, size: int, rng: random.Random) -> np.ndarray:
    """A random crop, resized, and mirrored half of the time."""
    with Image.open(path, formats=_FORMATS) as image:
        width, height = image.size
        area = width * height * rng.uniform(0.35, 1)
        ratio = math.exp(rng.uniform(math.log(3 / 4), math.log(4 / 3)))
        across, down = min(width, math.sqrt(area * ratio)), min(height, math.sqrt(area / ratio))
        left, top = rng.uniform(0, width - across), rng.uniform(0, height - down)
        box = (left, top, min(left + across, width), min(top + down, height))
        # Converting 16-bit grey would clip it to white rather than scale it.
        source = image.point(lambda v: v / 256) if image.mode.startswith("I;16") else image
        pixels = np.asarray(
            source.convert("RGB").resize((size, size), Image.Resampling.BILINEAR, box)
        )
    return pixels[:, ::-1] if rng.random() < 0.5 else pixels


class ImageBatches(IterableDataset[tuple[Tensor, Tensor, list[int]]]):
    """Endless full batches of bytes, with the numbers of the files that could not be decoded.

    In each epoch, every loader of every rank takes its own slice of one shared shuffle.
    """

    def __init__(
        self, files: Path, size: int, batch_size: int, seed: int, rank: int, ranks: int
    ) -> None:
        self._files = files
        self._size = size
        self._batch_size = batch_size
        self._seed = seed
        self._rank = rank
        self._ranks = ranks

    def _numbers(self, count: int) -> Iterator[int]:
        worker = get_worker_info()
        loader, loaders = (worker.id, worker.num_workers) if worker else (0, 1)
        share, shares = self._rank * loaders + loader, self._ranks * loaders
        shuffler = np.random.default_rng(self._seed)
        while True:
            yield from shuffler.permutation(count)[share % count :: shares].tolist()

    def __iter__(self) -> Iterator[tuple[Tensor, Tensor, list[int]]]:
        # Mapped, so that a million paths are in memory once and not once for each loader.
        files = np.load(self._files, mmap_mode="r")
        worker = get_worker_info()
        rng = random.Random(f"{self._seed}/{self._rank}/{worker.id if worker else 0}")
        pixels, labels, skipped = [], [], []
        bad: set[int] = set()
        for number in self._numbers(len(files)):
            if number in bad:
                continue
            try:
                pixels.append(_decode(bytes(files[number]["path"]), self._size, rng))
                labels.append(int(files[number]["label"]))
            except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
                if len(bad) < _MOST_NAMED:
                    print(f"cannot decode {os.fsdecode(bytes(files[number]['path']))!r}; skipped")
                bad.add(number)
                skipped.append(number)
            if len(labels) == self._batch_size or len(bad) > len(files) // 2:
                stacked = torch.from_numpy(np.stack(pixels)) if pixels else torch.empty(0)
                yield stacked, torch.tensor(labels), skipped
                pixels, labels, skipped = [], [], []


def save_index(classes: dict[str, list[str]], path: Path) -> int:
    rows = [
        (os.fsencode(file), label) for label, files in enumerate(classes.values()) for file in files
    ]
    longest = max(len(file) for file, _ in rows)
    np.save(path, np.array(rows, dtype=[("path", f"S{longest}"), ("label", "i4")]))
    return len(rows)
