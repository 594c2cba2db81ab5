"""Asking NVML about GPUs, in a process of its own.

NVML keeps every GPU open for as long as it is loaded, which would hang their removal, and a
sick GPU can hang NVML.
"""

import json
import subprocess
import sys
from contextlib import suppress
from typing import Any

_SECONDS = 60

Facts = dict[str, dict[str, Any]]
"""By PCI address."""


def query() -> Facts:
    """Empty if there is no NVIDIA driver, or it does not answer."""
    child = subprocess.Popen(
        [sys.executable, "-m", __name__], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    )
    try:
        facts: Facts = json.loads(child.communicate(timeout=_SECONDS)[0])
    except ValueError:
        return {}
    except subprocess.TimeoutExpired:
        child.kill()  # And no waiting: inside the driver it may not be able to die.
        return {}
    return facts


def _ask() -> Facts:
    import pynvml

    facts = {}
    pynvml.nvmlInit()
    for index in range(pynvml.nvmlDeviceGetCount()):
        with suppress(pynvml.NVMLError):
            gpu = pynvml.nvmlDeviceGetHandleByIndex(index)
            pci = pynvml.nvmlDeviceGetPciInfo(gpu)
            serial = None
            with suppress(pynvml.NVMLError):  # Only data-centre cards have one.
                serial = pynvml.nvmlDeviceGetSerial(gpu)
            facts[f"{pci.domain:04x}:{pci.bus:02x}:{pci.device:02x}.0"] = {
                "uuid": pynvml.nvmlDeviceGetUUID(gpu),
                "model": pynvml.nvmlDeviceGetName(gpu),
                "serial": serial,
                "memory_gib": round(pynvml.nvmlDeviceGetMemoryInfo(gpu).total / 2**30, 1),
            }
    return facts


if __name__ == "__main__":
    print(json.dumps(_ask()))
