"""Querying NVML about GPUs, in a child process.

NVML keeps every GPU open for as long as it is loaded, which would hang their removal, and a faulty
GPU can hang NVML.
"""

import json
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from rackweave.agent.host import programs

_SECONDS = 60
_BUSY_PERCENT = 50

Facts = dict[str, dict[str, Any]]
"""GPU properties by PCI address. Unresponsive GPUs and unsupported fields are left out."""


def query() -> Facts | None:
    """Return the GPUs' properties, or None if NVML does not work, as without an NVIDIA driver."""
    try:
        facts: Facts = json.loads(programs.run(sys.executable, "-m", __name__, seconds=_SECONDS))
    except (programs.ProgramFailed, ValueError):
        return None
    return facts


def ask(nvml: Any) -> Facts:
    """Read every GPU's properties. `nvml` is the pynvml module."""
    nvml.nvmlInit()
    gpus, facts = [], {}
    for index in range(nvml.nvmlDeviceGetCount()):
        with suppress(nvml.NVMLError):
            gpu = nvml.nvmlDeviceGetHandleByIndex(index)
            pci = nvml.nvmlDeviceGetPciInfo(gpu)
            address = f"{pci.domain:04x}:{pci.bus:02x}:{pci.device:02x}.0"
            facts[address] = _describe(nvml, gpu)
            gpus.append((address, gpu))
    for address, gpu in gpus:
        facts[address]["nvlink_peers"] = [
            other for other, peer in gpus if other != address and _has_nvlink(nvml, gpu, peer)
        ]
    return facts


def _has_nvlink(nvml: Any, gpu: Any, peer: Any) -> bool:
    try:
        status = nvml.nvmlDeviceGetP2PStatus(gpu, peer, nvml.NVML_P2P_CAPS_INDEX_NVLINK)
    except nvml.NVMLError:
        return False
    return bool(status == nvml.NVML_P2P_STATUS_OK)


def _describe(nvml: Any, gpu: Any) -> dict[str, Any]:
    def link_under_load(gpu: Any) -> Any:
        busy = nvml.nvmlDeviceGetUtilizationRates(gpu).gpu >= _BUSY_PERCENT
        return nvml.nvmlDeviceGetCurrPcieLinkGeneration(gpu) if busy else None

    optional: dict[str, Callable[[Any], Any]] = {
        "model": nvml.nvmlDeviceGetName,
        "serial": nvml.nvmlDeviceGetSerial,
        "memory_gib": lambda gpu: round(nvml.nvmlDeviceGetMemoryInfo(gpu).total / 2**30, 1),
        "link_generation_under_load": link_under_load,
        "persistent": nvml.nvmlDeviceGetPersistenceMode,
        # These two are pairs: the current mode, and the one after the next reset.
        "mig": nvml.nvmlDeviceGetMigMode,
        "ecc": nvml.nvmlDeviceGetEccMode,
        "default_ecc": lambda gpu: nvml.nvmlDeviceGetDefaultEccMode(gpu)[0],
        "compute_mode": nvml.nvmlDeviceGetComputeMode,
        "power_limit_mw": nvml.nvmlDeviceGetPowerManagementLimit,
        "default_power_limit_mw": nvml.nvmlDeviceGetPowerManagementDefaultLimit,
        "max_clock_mhz": lambda gpu: nvml.nvmlDeviceGetMaxClockInfo(gpu, nvml.NVML_CLOCK_SM),
    }
    facts = {"uuid": nvml.nvmlDeviceGetUUID(gpu)}
    for name, get in optional.items():
        try:
            if (value := get(gpu)) is not None:
                facts[name] = value
        except nvml.NVMLError as error:
            if error.value in (nvml.NVML_ERROR_GPU_IS_LOST, nvml.NVML_ERROR_RESET_REQUIRED):
                raise
    return facts


if __name__ == "__main__":
    import pynvml

    print(json.dumps(ask(pynvml)))
