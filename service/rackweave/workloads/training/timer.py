"""Timing steps on the device's own clock, without making the host wait inside one."""

import time
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

# The host may run this many steps ahead of the GPU, which keeps it busy and progress current.
_STEPS_AHEAD = 2

_Span = tuple[Any, Any]
"""Two marks: CUDA events on a GPU, or else readings of the clock."""


@dataclass(frozen=True)
class Step:
    seconds: float
    data_wait: float
    communication: float
    loss: float
    size: int


class StepTimer:
    def __init__(self, device: torch.device) -> None:
        self._on_gpu = device.type == "cuda"
        self._pending: deque[tuple[dict[str, Any], list[_Span], Tensor, int]] = deque()
        self._marks: dict[str, Any] = {}
        self._exchanges: list[_Span] = []

    def mark(self, name: str) -> None:
        """Mark a time: `began`, `fed` (batch ready), `computed` or `exchanged`.

        The time from `computed` to `exchanged` is communication. A step may have many such spans.
        """
        if self._on_gpu:
            self._marks[name] = torch.cuda.Event(enable_timing=True, blocking=True)
            self._marks[name].record()
        else:
            self._marks[name] = time.perf_counter()
        if name == "exchanged" and "computed" in self._marks:
            self._exchanges.append((self._marks.pop("computed"), self._marks[name]))

    def end_step(self, loss: Tensor, size: int) -> None:
        on_host = loss.detach().to("cpu", non_blocking=True)
        self.mark("ended")
        self._pending.append((self._marks, self._exchanges, on_host, size))
        self._exchanges = []
        self._marks = {"began": self._marks["ended"]}  # No time falls between two steps.

    def finished(self, wait: bool = False) -> Iterator[Step]:
        """Yield the steps that are far enough behind to be over, or with `wait` all of them."""
        while len(self._pending) > (_STEPS_AHEAD if self._on_gpu and not wait else 0):
            marks, exchanges, loss, size = self._pending.popleft()
            if self._on_gpu:
                marks["ended"].synchronize()
            seconds = self._between(marks["began"], marks["ended"])
            data_wait = self._between(marks["began"], marks["fed"])
            communication = sum(self._between(*span) for span in exchanges)
            yield Step(seconds, data_wait, communication, loss.item(), size)

    def _between(self, start: Any, end: Any) -> float:
        return max(float(start.elapsed_time(end) / 1000 if self._on_gpu else end - start), 0.0)
