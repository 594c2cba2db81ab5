"""Getting decoded images from the loaders onto the device, in whole batches."""

import contextlib
from collections.abc import Iterator

import numpy as np
import torch

from rackweave.workloads import hardware
from rackweave.workloads.data.loaders import Chunk
from rackweave.workloads.order import WorkloadError
from rackweave.workloads.training.task import Batch, Reading

_MOST_LOADERS = 32
LARGEST_CHUNK = 32


def loader_count(processes: int, device: torch.device) -> int:
    cores = hardware.usable_cores() // processes - (device.type == "cpu")
    return min(max(cores, 1), _MOST_LOADERS)


def batches(
    arriving: Iterator[tuple[np.ndarray, Chunk]],
    size: int,
    device: torch.device,
    reading: Reading,
    samples: int,
) -> Iterator[Batch]:
    on_gpu = device.type == "cuda"
    # On a stream of its own, a batch crosses the bus while the one before it is trained on.
    stream = torch.cuda.Stream() if on_gpu else None
    parts: list[torch.Tensor] = []
    labels: list[int] = []
    fruitless = 0
    while True:
        with torch.cuda.stream(stream) if on_gpu else contextlib.nullcontext():
            while len(labels) < size:
                decoded, chunk = next(arriving)
                reading.skipped.update(chunk.skipped)
                reading.waiting_seconds += chunk.reading_seconds
                reading.busy_seconds += chunk.busy_seconds
                fruitless = 0 if chunk.labels else fruitless + 1
                if len(reading.skipped) > samples // 2 or fruitless > 1000:
                    raise WorkloadError("data: more than half of the images cannot be decoded")
                parts.append(torch.from_numpy(decoded).to(device, copy=True))
                labels += chunk.labels
            pixels, classes = torch.cat(parts), torch.tensor(labels[:size], pin_memory=on_gpu)
            tensors = (pixels[:size], classes.to(device, non_blocking=True))
            parts, labels = [pixels[size:]], labels[size:]
        if stream is not None:
            torch.cuda.current_stream().wait_stream(stream)
            for tensor in tensors:
                tensor.record_stream(torch.cuda.current_stream())
        yield Batch(tensors, size)
