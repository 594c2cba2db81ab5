"""Cropping and decoding one image."""

import io
import math
import random
from typing import NamedTuple

import numpy as np
from PIL import Image, JpegImagePlugin

# Pillow goes by content, not by name, and would hand some other formats to outside programs.
_FORMATS = ("JPEG", "PNG", "BMP", "GIF", "PPM", "TIFF", "WEBP")
_END_OF_JPEG = b"\xff\xd9"
# A GPU holds a batch of images at their whole size, so large ones are left to the CPUs.
MAX_GPU_FILE_BYTES = 2**19
_MAX_GPU_PIXELS = 1920 * 1080


class Crop(NamedTuple):
    """The part of an image to keep, in fractions of its width and height."""

    left: float
    top: float
    across: float
    down: float
    mirror: bool


def keep_freed_memory() -> None:
    """Free one large block, after which glibc keeps freed image buffers instead of unmapping."""
    bytearray(2**24)


def decode(data: bytes, size: int, rng: random.Random | None) -> np.ndarray | None:
    """Decode with a random crop and mirror, or a centre crop without `rng`. None if damaged."""
    try:
        with Image.open(io.BytesIO(data), formats=_FORMATS) as image:
            left, top, across, down, mirror = _crop(image.width / image.height, rng)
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
    return np.asarray(resized.transpose(Image.Transpose.FLIP_LEFT_RIGHT) if mirror else resized)


def crop_for_gpu(data: bytes, rng: random.Random | None) -> Crop | None:
    """Choose the crop as `decode` does, if this is an ordinary JPEG that a GPU should decode."""
    # A GPU would fill in the rest of a file that is cut short, where `decode` refuses it.
    if len(data) > MAX_GPU_FILE_BYTES or not data.endswith(_END_OF_JPEG):
        return None
    try:
        image = JpegImagePlugin.JpegImageFile(io.BytesIO(data))
        ordinary = image.mode == "L" or _has_usual_colour(image)
    except Exception:
        return None
    if not ordinary or "progressive" in image.info or math.prod(image.size) > _MAX_GPU_PIXELS:
        return None
    return _crop(image.width / image.height, rng)


def _has_usual_colour(image: JpegImagePlugin.JpegImageFile) -> bool:
    """Whether it is YCbCr in 4:4:4, 4:2:2 or 4:2:0. A GPU would take stored RGB for YCbCr."""
    if JpegImagePlugin.get_sampling(image) < 0:
        return False
    return image.info.get("adobe_transform") != 0 and image.layer[0][0] != ord("R")


def _crop(aspect: float, rng: random.Random | None) -> Crop:
    area, ratio = 0.65, 1.0
    if rng:
        area, ratio = rng.uniform(0.35, 1), math.exp(rng.uniform(math.log(3 / 4), math.log(4 / 3)))
    across, down = (
        min(1, math.sqrt(area * ratio / aspect)),
        min(1, math.sqrt(area * aspect / ratio)),
    )
    x, y = (rng.random(), rng.random()) if rng else (0.5, 0.5)
    mirror = rng is not None and rng.random() < 0.5
    return Crop(x * (1 - across), y * (1 - down), across, down, mirror)
