"""Getting images from the loaders onto the device, in whole batches."""

import contextlib
import itertools
import random
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future

import numpy as np
import torch
from torch import Tensor

from rackweave.workloads import hardware
from rackweave.workloads.data import images
from rackweave.workloads.data.loaders import Chunk, Jpeg, Loaders
from rackweave.workloads.job_folder import WorkloadError
from rackweave.workloads.training.task import Batch, LoaderStats

_MAX_LOADERS = 32
_MIN_IMAGES_TO_JUDGE = 512
MAX_CHUNK = 32
MAX_GPU_CHUNK = 128
"""A GPU's decoders are faster with more files at once."""
# How many chunks the GPU may be decoding while the next are fetched.
_CHUNKS_AHEAD = 8

_Decoding = Future[tuple[Tensor, list[bool]]]
"""Gives the images that could be decoded, and says for each file whether it is among them."""
Decode = Callable[[Sequence[np.ndarray], Sequence[images.Crop]], _Decoding]


def loader_count(processes: int, device: torch.device) -> int:
    cores = hardware.usable_cores() // processes - (device.type == "cpu")
    return min(max(cores, 1), _MAX_LOADERS)


class DeviceLoader:
    def __init__(
        self, loaders: Loaders, loader_stats: LoaderStats, decode: Decode | None = None
    ) -> None:
        """`decode` is needed if the loaders leave JPEG files to the GPU."""
        self._loaders, self._loader_stats, self._decode = loaders, loader_stats, decode
        self._tried = self._failed = 0
        self._rng = random.Random(loaders.seed)
        self._chunks = self._counted_chunks()

    def _counted_chunks(self) -> Iterator[tuple[np.ndarray, list[np.ndarray], Chunk]]:
        loader_stats, size = self._loader_stats, self._loaders.chunk
        for pixels, files, chunk in self._loaders.start():
            loader_stats.skipped.update(chunk.skipped)
            loader_stats.waiting_seconds += chunk.reading_seconds
            loader_stats.busy_seconds += chunk.busy_seconds
            loader_stats.read_bytes += chunk.read_bytes
            self._tried += size
            self._failed += size - len(chunk.labels) - len(files)
            if self._tried >= _MIN_IMAGES_TO_JUDGE and self._failed > self._tried / 2:
                raise WorkloadError("data: more than half of the images cannot be decoded")
            yield pixels, files, chunk

    def discard_prefetched(self) -> None:
        for _ in itertools.islice(self._chunks, self._loaders.max_prefetched):
            pass

    def batches(self, size: int, device: torch.device) -> Iterator[Batch]:
        on_gpu = device.type == "cuda"
        # On a stream of its own, a batch is made ready while the one before it is trained on.
        stream = torch.cuda.Stream(priority=-1) if on_gpu else None
        groups = self._groups(device)
        parts: list[Tensor] = []
        labels: list[int] = []
        while True:
            with torch.cuda.stream(stream) if on_gpu else contextlib.nullcontext():
                while len(labels) < size:
                    decoded, more = next(groups)
                    parts.append(decoded)
                    labels += more
                pixels, classes = torch.cat(parts), torch.tensor(labels[:size], pin_memory=on_gpu)
                tensors = (pixels[:size], classes.to(device, non_blocking=True))
                parts, labels = [pixels[size:]], labels[size:]
            if stream is not None:
                torch.cuda.current_stream().wait_stream(stream)
                for tensor in tensors:
                    tensor.record_stream(torch.cuda.current_stream())
            yield Batch(tensors, size)

    def _groups(self, device: torch.device) -> Iterator[tuple[Tensor, list[int]]]:
        """Yield images on the device with their labels, whichever processor decoded them."""
        pending: deque[tuple[_Decoding, list[np.ndarray], list[Jpeg]]] = deque()
        for pixels, files, chunk in self._chunks:
            if chunk.labels:
                yield torch.from_numpy(pixels).to(device, copy=True), chunk.labels
            if files:
                assert self._decode is not None
                crops = [jpeg.crop for jpeg in chunk.jpegs]
                pending.append((self._decode(files, crops), files, chunk.jpegs))
            if len(pending) > _CHUNKS_AHEAD:
                yield from self._decoded(*pending.popleft())

    def _decoded(
        self, decoding: _Decoding, files: list[np.ndarray], jpegs: list[Jpeg]
    ) -> Iterator[tuple[Tensor, list[int]]]:
        pixels, succeeded = decoding.result()
        if pixels.is_cuda:
            pixels.record_stream(torch.cuda.current_stream())
        yield pixels, [jpeg.label for jpeg in itertools.compress(jpegs, succeeded)]
        # A file that the GPU refuses may only be unusual, so a CPU tries it too.
        for file, jpeg, done in zip(files, jpegs, succeeded, strict=True):
            if done:
                continue
            if (image := images.decode(file.tobytes(), self._loaders.size, self._rng)) is None:
                self._loader_stats.skipped.add(jpeg.number)
                self._failed += 1
            else:
                yield torch.tensor(image[None], device=pixels.device), [jpeg.label]
