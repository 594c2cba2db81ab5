"""Checks that a GPU decodes and crops JPEG files of every kind as Pillow does on a CPU.

It needs a GPU and the `gpu-decode` extra. The GPU is kept busy, since that is when a race shows.
"""

import io
import itertools
import random
import sys
from concurrent.futures import Future
from typing import Any

import numpy as np
import torch
from PIL import ExifTags, Image

from rackweave.workloads.data import images
from rackweave.workloads.training.gpu_decoder import GpuDecoder

_SIZE, _ROUNDS = 224, 20
_AT_ONCE = 4  # Enough to keep all of the decoder's threads busy together.
_LARGEST_MEAN_DIFFERENCE = 3  # Of 255 levels.


def _file(size: tuple[int, int] = (500, 375), mode: str = "RGB", **options: Any) -> bytes:
    coarse = np.random.default_rng(size).integers(0, 256, (6, 8, 3), dtype=np.uint8)
    image = Image.fromarray(coarse).resize(size, Image.Resampling.BICUBIC).convert(mode)
    image.save(file := io.BytesIO(), "JPEG", quality=92, **options)
    return file.getvalue()


def _files() -> dict[str, bytes]:
    rotated = Image.Exif()
    rotated[ExifTags.Base.Orientation] = 6
    usual = _file()
    return {
        "4:2:0": usual,
        "4:2:2": _file(subsampling=1),
        "4:4:4": _file(subsampling=0),
        "grey": _file(mode="L"),
        "stored as RGB": _file(keep_rgb=True),
        "odd sides": _file((333, 77)),
        "one pixel": _file((1, 1)),
        "small": _file((32, 32)),
        "the largest": _file((1920, 1080)),
        "rotated": _file(exif=rotated),
        "restart markers": _file(restart_marker_rows=1),
        "stray bytes in the header": usual[:20] + b"stray" + usual[20:],
    }


def _start(
    decoder: GpuDecoder, files: dict[str, bytes], seed: int
) -> tuple[list[str], Future[tuple[torch.Tensor, list[bool]]]]:
    """Start decoding the files that are for the GPU, in a random order. Returns their names too."""
    crops = {name: images.crop_for_gpu(files[name], random.Random(seed)) for name in files}
    chosen = [(name, crop) for name, crop in crops.items() if crop]
    random.Random(seed).shuffle(chosen)
    arrays = [np.frombuffer(files[name], np.uint8) for name, _ in chosen]
    return [name for name, _ in chosen], decoder.decode(arrays, [crop for _, crop in chosen])


def main() -> int:
    device, files = torch.device("cuda", 0), _files()
    decoder, load = GpuDecoder(device, _SIZE), torch.randn(8192, 8192, device=device)
    worst: dict[str, float] = {}
    for first in range(0, _ROUNDS, _AT_ONCE):
        for _ in range(3):
            load @ load
        started = {seed: _start(decoder, files, seed) for seed in range(first, first + _AT_ONCE)}
        for seed, (names, decoding) in started.items():
            decoded, succeeded = decoding.result()
            pixels = decoded.int().cpu().numpy()
            for name, image in zip(itertools.compress(names, succeeded), pixels, strict=True):
                difference = np.abs(image - images.decode(files[name], _SIZE, random.Random(seed)))
                worst[name] = max(worst.get(name, 0), difference.mean())
    for name in files:
        print(f"{name}:", f"differs by {worst[name]:.2f}" if name in worst else "left to the CPUs")
    return int(max(worst.values()) > _LARGEST_MEAN_DIFFERENCE)


if __name__ == "__main__":
    sys.exit(main())
