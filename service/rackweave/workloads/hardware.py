"""The machine that a run is really on."""

import os
import platform
from pathlib import Path
from typing import Any

import torch

from rackweave.workloads.order import Settings


def usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def _cpu_name() -> str:
    info = Path("/proc/cpuinfo")
    for line in info.read_text().splitlines() if info.exists() else []:
        if line.startswith("model name"):
            return line.partition(":")[2].strip()
    return platform.processor() or platform.machine()


def describe(settings: Settings) -> dict[str, Any]:
    software = {"python": platform.python_version(), "torch": str(torch.__version__)}
    gpus = []
    if settings.device == "cuda":
        software |= {"cuda": str(torch.version.cuda), "cudnn": str(torch.backends.cudnn.version())}
        for index in range(settings.processes):
            gpu = torch.cuda.get_device_properties(index)
            memory = round(gpu.total_memory / 2**30, 1)
            gpus.append({"name": gpu.name, "memory_gib": memory, "uuid": f"GPU-{gpu.uuid}"})
    return {
        "device": settings.device,
        "gpus": gpus,
        "cpu": _cpu_name(),
        "cpu_cores": usable_cores(),
        "memory_gib": round(os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30, 1),
        "hostname": platform.node(),
        "software": software,
    }
