"""Reading the driver's buffer of utilization samples, in a child process like `nvml.py`."""

import json
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, TypedDict

from rackweave.agent.host import programs

_SECONDS = 10


class Buffer(TypedDict):
    """What the driver remembers of one GPU. Times are in seconds, on the driver's clock."""

    samples: Sequence[tuple[float, int]]
    """Each sample's time, and the percentage of its period in which a kernel ran. Oldest first."""
    video_at: float
    """When the video encoder or decoder last worked, which the samples do not show. 0 if never."""


def query(addresses: Sequence[str]) -> dict[str, Buffer]:
    """The buffers of the GPUs at these PCI addresses. A GPU that gives none is left out."""
    try:
        output = programs.run(sys.executable, "-m", __name__, *addresses, seconds=_SECONDS)
        buffers: dict[str, Buffer] = json.loads(output)
    except (programs.ProgramFailed, ValueError):
        return {}
    return buffers


def ask(nvml: Any, addresses: Sequence[str]) -> dict[str, Buffer]:
    """Like `query`, in this process. `nvml` is the pynvml module."""

    def read(gpu: Any, kind: int) -> list[tuple[float, int]]:
        _, samples = nvml.nvmlDeviceGetSamples(gpu, kind, 0)
        return sorted((each.timeStamp / 1e6, each.sampleValue.uiVal) for each in samples)

    nvml.nvmlInit()
    buffers = {}
    for address in addresses:
        with suppress(nvml.NVMLError):
            gpu, video = nvml.nvmlDeviceGetHandleByPciBusId(address), [0.0]
            for kind in (nvml.NVML_ENC_UTILIZATION_SAMPLES, nvml.NVML_DEC_UTILIZATION_SAMPLES):
                with suppress(nvml.NVMLError):  # Many GPUs have no encoder.
                    video += [time for time, percent in read(gpu, kind) if percent]
            samples = read(gpu, nvml.NVML_GPU_UTILIZATION_SAMPLES)
            buffers[address] = Buffer(samples=samples, video_at=max(video))
    return buffers


if __name__ == "__main__":
    import pynvml

    print(json.dumps(ask(pynvml, sys.argv[1:])))
