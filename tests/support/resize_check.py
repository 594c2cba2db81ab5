"""Holds the kernel that crops and resizes images to Pillow. Run it with TRITON_INTERPRET=1."""

import io
import random

import numpy as np
import torch
from PIL import Image

from rackweave.workloads.data import images
from rackweave.workloads.models import image_kernels

SIZE = 40  # Not a whole number of tiles.


def main():
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    noise, files = np.random.default_rng(0), []
    # From enlarging to shrinking. Pillow decodes an image of over twice the size at half its size.
    for height, width in ((1, 1), (9, 13), (40, 40), (75, 60), (61, 200), (200, 50)):
        pixels = noise.integers(0, 256, (height, width, 3), np.uint8)
        Image.fromarray(pixels).save(file := io.BytesIO(), "JPEG")
        files.append(file.getvalue())
    whole = [torch.tensor(np.asarray(Image.open(io.BytesIO(f))), device=device) for f in files]
    crops = [images.crop_for_gpu(file, random.Random(n)) for n, file in enumerate(files)]
    assert {crop.mirror for crop in crops} == {True, False}

    layouts = [(image.data_ptr(), *image.shape[:2]) for image in whole]
    ours = image_kernels.crop_and_resize(layouts, crops, SIZE, device).cpu().numpy().astype(int)

    for number, file in enumerate(files):
        expected = images.decode(file, SIZE, random.Random(number))
        assert np.abs(ours[number] - expected).max() <= 1, number


if __name__ == "__main__":
    main()
