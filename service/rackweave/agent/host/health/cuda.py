"""Checking whether the installed PyTorch can compute on the installed NVIDIA driver.

Only a real call tells: NVML answers under a driver that is too old for PyTorch's CUDA, and a
forward-compatibility package can make an old driver work.
"""

import json
import sys
from pathlib import Path

from rackweave.agent.host import programs
from rackweave.agent.host.discovery.pci import read

_TRIAL = """
import json, torch
error, busy = None, False
try:
    torch.ones(1, device="cuda").add(1).item()
except Exception as failure:
    error = " ".join(str(failure).splitlines()[:1])
    # The codes are cudaErrorMemoryAllocation and cudaErrorDevicesUnavailable.
    busy = getattr(failure, "error_code", 0) in (2, 46) or type(failure) is torch.OutOfMemoryError
print(json.dumps([torch.__version__, torch.version.cuda, error, busy]))
"""
_FIRST_DRIVER_OF_CUDA = {"12": 525, "13": 580}


def try_pytorch(root: Path) -> tuple[str, str]:
    """Try PyTorch on a GPU. Return `ok`, `warning` or `problem`, and words to follow "PyTorch"."""
    try:
        printed = programs.run(sys.executable, "-c", _TRIAL)
    except programs.ProgramFailed as failure:
        return "problem", f"cannot be loaded: {failure.why}"
    version, cuda, error, busy = json.loads(printed.splitlines()[-1])
    driver = read(root / "sys/module/nvidia/version")
    if error is None:
        return "ok", f"{version} computes on the GPU, with CUDA {cuda} and driver {driver}"
    if busy:
        return "warning", f"{version} cannot compute on the GPU: {error}"
    first = _FIRST_DRIVER_OF_CUDA.get((cuda or "").partition(".")[0])
    if first and driver and int(driver.partition(".")[0]) < first:
        return "problem", (
            f"{version} is built for CUDA {cuda}, which needs driver {first} or later, but this "
            f"host has {driver}; update the driver, or install a PyTorch that is built for an "
            "older CUDA"
        )
    return "problem", f"{version} cannot compute on the GPU: {error}"
