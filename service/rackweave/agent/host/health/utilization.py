"""Following each GPU's utilization from one report to the next.

An H200's driver takes five samples a second and remembers the last 14 seconds, which is less than
the time between two reports. So the host loop also calls `sample` while it waits for the server.
"""

import time
from collections import deque
from collections.abc import Callable, Collection, Mapping, Sequence
from statistics import fmean

from rackweave.agent.host.detaching.usage import Usage
from rackweave.agent.host.discovery.cards import Card
from rackweave.agent.host.health.nvml_samples import Buffer
from rackweave.domain.inventory.inventory import DeviceKind
from rackweave.domain.usage.readings import RECENT_SECONDS, GpuUtilization, Measured

SAMPLE_SECONDS = 8
_LONGEST_PERIOD_SECONDS = 2
"""NVML's sample period is a second at most. A longer time between two samples is a gap."""

ReadBuffers = Callable[[Sequence[str]], Mapping[str, Buffer]]


class History:
    """One GPU's recent samples, and the time since which all of them have been 0%."""

    def __init__(self) -> None:
        self._recent: deque[tuple[float, int]] = deque()
        self._zero_since = self._grew_at = 0.0

    def add(self, buffer: Buffer) -> Measured | None:
        """Take in the samples that are new. Returns None if the driver has stopped sampling."""
        samples, recent = buffer["samples"], self._recent
        if not samples:
            return None
        if not (recent and samples[0][0] <= recent[-1][0] <= samples[-1][0]):
            # The buffer does not join on to the last one, so a burst may have been missed.
            recent.clear()
        for at, percent in samples:
            if recent and at <= recent[-1][0]:
                continue
            if percent or not recent or at - recent[-1][0] > _LONGEST_PERIOD_SECONDS:
                self._zero_since = at
            recent.append((at, percent))
            self._grew_at = time.monotonic()
        if time.monotonic() - self._grew_at > _LONGEST_PERIOD_SECONDS:
            return None
        latest = recent[-1][0]
        while recent[0][0] < latest - RECENT_SECONDS:
            recent.popleft()
        self._zero_since = max(self._zero_since, min(buffer["video_at"], latest))
        return Measured(
            percent=min(fmean(percent for _, percent in recent), 100),
            idle_seconds=latest - self._zero_since,
            idle_period=repr(self._zero_since),
        )


class GpuMonitor:
    def __init__(self, read_buffers: ReadBuffers) -> None:
        self._read_buffers = read_buffers
        self._gpus: list[Card] = []
        self._histories: dict[str, History] = {}

    def report(self, cards: Sequence[Card], usage: Usage) -> list[GpuUtilization]:
        """Measure the GPUs among these cards, and go on sampling them until the next report."""
        gpus = [card for card in cards if card.kind is DeviceKind.GPU]
        obstacles = {gpu.identity: _obstacle(gpu, usage) for gpu in gpus}
        self._gpus = [gpu for gpu in gpus if obstacles[gpu.identity] is None]
        self._histories = {
            gpu.identity: self._histories.get(gpu.identity) or History() for gpu in self._gpus
        }
        measured = self.sample()
        return [
            GpuUtilization(identity=identity, measured=found)
            if (found := measured.get(identity))
            else GpuUtilization(identity=identity, unknown=obstacle or "NVML gives no samples")
            for identity, obstacle in obstacles.items()
        ]

    def sample(self) -> dict[str, Measured | None]:
        """Read the driver's buffers. This opens the GPUs, so it must not overlap with a task."""
        buffers = self._read_buffers([gpu.main.address for gpu in self._gpus]) if self._gpus else {}
        return {
            gpu.identity: self._histories[gpu.identity].add(buffers[gpu.main.address])
            for gpu in self._gpus
            if gpu.main.address in buffers
        }

    def forget(self, identities: Collection[str]) -> None:
        """Start these GPUs' histories again, because they have a new holder."""
        self._histories |= {each: History() for each in identities if each in self._histories}


def _obstacle(gpu: Card, usage: Usage) -> str | None:
    """Why the GPU's utilization cannot be measured now."""
    if not gpu.is_nvidia_gpu:
        return "only NVIDIA GPUs are measured"
    if not gpu.answers:
        return "the GPU does not answer through NVML"
    if gpu.nvml.get("mig", [0])[0]:
        return "NVML does not measure a GPU in MIG mode"
    # The driver has shut such a GPU down. Asking would start it each time, with an empty buffer.
    if not gpu.nvml.get("persistent") and not usage.holders(gpu):
        return "no program has the GPU open, and persistence mode is off"
    return None
