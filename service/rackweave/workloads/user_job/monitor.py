"""Measuring what a user's script uses, from outside its processes."""

import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import psutil
import pynvml

from rackweave.workloads import hardware
from rackweave.workloads.host_load import HostLoad
from rackweave.workloads.job_folder import JobFolder

_SAMPLE_SECONDS = 1


def _gpus() -> list[Any]:
    """NVML's handles of the NVIDIA GPUs that CUDA will show the script, in order."""
    visible, found = os.environ.get("CUDA_VISIBLE_DEVICES"), []
    with suppress(pynvml.NVMLError):
        pynvml.nvmlInit()
        every = map(str, range(pynvml.nvmlDeviceGetCount()))
        for name in every if visible is None else filter(None, visible.split(",")):
            if name.isdigit():
                found.append(pynvml.nvmlDeviceGetHandleByIndex(int(name)))
            else:
                found.append(pynvml.nvmlDeviceGetHandleByUUID(name))
    return found


def count_gpus() -> int:
    return len(_gpus())


def _link_mbytes_per_s(gpu: Any) -> float:
    ways = (pynvml.NVML_PCIE_UTIL_TX_BYTES, pynvml.NVML_PCIE_UTIL_RX_BYTES)
    return float(sum(pynvml.nvmlDeviceGetPcieThroughput(gpu, way) for way in ways)) / 1000


def _ram_bytes() -> int:
    """The memory of the script's processes, with the pages that they share counted once."""
    private = shared = 0
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            memory = process.memory_info()
            private += memory.rss - getattr(memory, "shared", 0)
            shared = max(shared, getattr(memory, "shared", 0))
    return private + shared


class _Monitor:
    def __init__(self, gpu_count: int, software: dict[str, str]) -> None:
        self._gpus, self._has_gpus = _gpus()[:gpu_count], gpu_count > 0
        self._hardware = hardware.describe(0) | {"software": software, "gpus": self._describe()}
        self._hardware["device"] = "cuda" if gpu_count else "cpu"
        self._totals: dict[str, tuple[float, int]] = {}
        self._peak_bytes = 0.0
        self._load, self._started = HostLoad(None), time.monotonic()

    def _describe(self) -> list[dict[str, Any]]:
        with suppress(pynvml.NVMLError):
            return [
                {
                    "name": pynvml.nvmlDeviceGetName(gpu),
                    "memory_gib": round(pynvml.nvmlDeviceGetMemoryInfo(gpu).total / 2**30, 1),
                    "uuid": pynvml.nvmlDeviceGetUUID(gpu),
                }
                for gpu in self._gpus
            ]
        return []

    def _of_each_gpu(self, read: Callable[[Any], float]) -> list[float]:
        """Read every GPU, or none if one of them has no such reading."""
        with suppress(pynvml.NVMLError):
            return [read(gpu) for gpu in self._gpus]
        return []

    def sample(self) -> None:
        share = 1 / (100 * max(len(self._gpus), 1))
        readers: dict[str, Callable[[Any], float]] = {
            "gpu_use": lambda gpu: pynvml.nvmlDeviceGetUtilizationRates(gpu).gpu * share,
            "gpu_watts": lambda gpu: pynvml.nvmlDeviceGetPowerUsage(gpu) / 1000,
            "link_mbytes_per_s": _link_mbytes_per_s,
        }
        for name, read in readers.items():
            if values := self._of_each_gpu(read):
                total, count = self._totals.get(name, (0, 0))
                self._totals[name] = total + sum(values), count + 1
        used = self._of_each_gpu(
            lambda gpu: pynvml.nvmlDeviceGetMemoryInfo(gpu, pynvml.nvmlMemory_v2).used
        )
        self._peak_bytes = max([self._peak_bytes, *(used if self._has_gpus else [_ram_bytes()])])

    def usage(self) -> dict[str, Any]:
        return {
            # Rounded, so that a sum of shares never comes out a hair above 1.
            **{name: round(total / count, 6) for name, (total, count) in self._totals.items()},
            "seconds": time.monotonic() - self._started,
            "peak_memory_gib": self._peak_bytes / 2**30 or None,
            "host_load": self._load.stop(),
            "hardware": self._hardware,
        }


@contextmanager
def measuring(folder: JobFolder, gpu_count: int, software: dict[str, str]) -> Iterator[None]:
    """Keep `usage.json` up to date, so that a job that is killed has its figures too."""
    monitor, done = _Monitor(gpu_count, software), threading.Event()

    def write() -> None:
        with suppress(OSError):  # A full disk is the script's to report.
            folder.write("usage", monitor.usage())

    def keep_sampling() -> None:
        while not done.wait(_SAMPLE_SECONDS):
            monitor.sample()
            write()

    thread = threading.Thread(target=keep_sampling, daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()
        write()
