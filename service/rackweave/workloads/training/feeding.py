"""Getting decoded images from the loaders onto the device, in whole batches."""

import contextlib
from collections.abc import Iterator
from typing import Any

import torch
from torch.utils.data import DataLoader

from rackweave.workloads import hardware
from rackweave.workloads.data.images import Chunk, ImageChunks
from rackweave.workloads.order import WorkloadError
from rackweave.workloads.training.task import Batch, Reading

_MOST_LOADERS = 32
LARGEST_CHUNK = 64


def loader_count(processes: int, device: torch.device) -> int:
    cores = hardware.usable_cores() // processes - (device.type == "cpu")
    return min(max(cores, 1), _MOST_LOADERS)


def chunks(source: ImageChunks, loaders: int, pinned: bool) -> Iterator[Chunk]:
    """As they come: taken in turn, all loaders would go at the pace of the slowest."""
    return iter(
        DataLoader(
            source, None, num_workers=loaders, collate_fn=_as_is, pin_memory=pinned, in_order=False
        )
    )


def _as_is(chunk: Any) -> Any:
    return chunk


def batches(
    arriving: Iterator[Chunk], size: int, device: torch.device, reading: Reading, samples: int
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
                chunk = next(arriving)
                reading.skipped.update(chunk.skipped)
                reading.waiting_seconds += chunk.reading_seconds
                reading.busy_seconds += chunk.busy_seconds
                fruitless = 0 if chunk.labels else fruitless + 1
                if len(reading.skipped) > samples // 2 or fruitless > 1000:
                    raise WorkloadError("data: more than half of the images cannot be decoded")
                parts.append(chunk.pixels.to(device, non_blocking=True))
                labels += chunk.labels
            pixels, classes = torch.cat(parts), torch.tensor(labels[:size], pin_memory=on_gpu)
            tensors = (pixels[:size], classes.to(device, non_blocking=True))
            parts, labels = [pixels[size:]], labels[size:]
        if stream is not None:
            torch.cuda.current_stream().wait_stream(stream)
            for tensor in tensors:
                tensor.record_stream(torch.cuda.current_stream())
        yield Batch(tensors, size)
