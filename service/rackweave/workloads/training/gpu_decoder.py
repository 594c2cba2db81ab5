"""Decoding JPEG files in a GPU's hardware decoders, through NVIDIA's nvImageCodec."""

import io
import threading
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor

import numpy as np
import torch
from nvidia import nvimgcodec
from PIL import Image
from torch import Tensor

from rackweave.workloads.data import images
from rackweave.workloads.models import image_kernels

# Decoders round differently, and fill in the colour between samples differently.
_LARGEST_MEAN_DIFFERENCE = 3
# The library's calls block, so they run beside the training loop. With several threads, one can
# prepare its files while the GPU decodes another's.
_THREADS = 2


class GpuDecoder:
    def __init__(self, device: torch.device, size: int) -> None:
        """Raises if this GPU cannot decode."""
        self._device, self._size = device, size
        # The library's other decoders do most of their work on the CPUs, and gain little.
        hardware = nvimgcodec.Backend(nvimgcodec.BackendKind.HW_GPU_ONLY)
        decoders = [
            nvimgcodec.Decoder(device.index, max_num_cpu_threads=1, backends=[hardware])
            for _ in range(_THREADS)
        ]
        # The CPUs ignore a photograph's orientation too.
        self._parameters = nvimgcodec.DecodeParams(apply_exif_orientation=False)
        self._per_thread = threading.local()
        self._threads = ThreadPoolExecutor(
            _THREADS, initializer=lambda: self._start_thread(decoders.pop())
        )
        self._check()

    def _start_thread(self, decoder: nvimgcodec.Decoder) -> None:
        self._per_thread.decoder = decoder
        torch.cuda.set_device(self._device)
        torch.cuda.set_stream(torch.cuda.Stream(priority=-1))

    def decode(
        self, files: Sequence[np.ndarray], crops: Sequence[images.Crop]
    ) -> Future[tuple[Tensor, list[bool]]]:
        """Start decoding. Gives the images that the GPU could decode, and which files those are."""
        return self._threads.submit(self._decode, files, crops)

    def _decode(
        self, files: Sequence[np.ndarray], crops: Sequence[images.Crop]
    ) -> tuple[Tensor, list[bool]]:
        stream = torch.cuda.current_stream()
        whole = self._per_thread.decoder.decode(
            [nvimgcodec.CodeStream(file) for file in files],
            params=self._parameters,
            cuda_stream=stream.cuda_stream,
        )
        arrays = [image.__cuda_array_interface__ for image in whole if image is not None]
        layouts = [(array["data"][0], *array["shape"][:2]) for array in arrays]
        kept = [crop for crop, image in zip(crops, whole, strict=True) if image is not None]
        resized = image_kernels.crop_and_resize(layouts, kept, self._size, self._device)
        # The next images may get the memory of `whole`, and an H100's decoder writes to it without
        # waiting for the stream (see pytorch/vision#9606).
        stream.synchronize()
        return resized, [image is not None for image in whole]

    def _check(self) -> None:
        """Raise unless a test image comes out as it does on a CPU."""
        bands = Image.linear_gradient("L"), Image.radial_gradient("L")
        Image.merge("RGB", (*bands, bands[0].rotate(90))).save(file := io.BytesIO(), "JPEG")
        crop = images.crop_for_gpu(file.getvalue(), None)
        assert crop is not None
        decoded, _ = self.decode([np.array(file.getbuffer())], [crop]).result()
        if not len(decoded):
            raise RuntimeError("it has no hardware for JPEG that this driver can use")
        difference = decoded[0].int().cpu().numpy() - images.decode(
            file.getvalue(), self._size, None
        )
        if np.abs(difference).mean() > _LARGEST_MEAN_DIFFERENCE:
            raise RuntimeError("a test image came out wrong")
