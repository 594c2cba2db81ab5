"""What NVIDIA's driver says of a GPU while it is tested: errors, throttling and other users."""

from contextlib import suppress
from typing import Any

import pynvml

# The power cap is left out: a sound GPU reaches it whenever it multiplies large matrices.
_THROTTLING = {
    "heat": pynvml.nvmlClocksThrottleReasonSwThermalSlowdown
    | pynvml.nvmlClocksThrottleReasonHwThermalSlowdown,
    "power_brake": pynvml.nvmlClocksThrottleReasonHwPowerBrakeSlowdown,
    "hardware": pynvml.nvmlClocksThrottleReasonHwSlowdown,
}
_MOST_EVENTS_AT_ONCE = 100


class Watch:
    def __init__(self, uuid: str) -> None:
        """Raises NVMLError if the driver does not know the GPU."""
        pynvml.nvmlInit()
        self._gpu = pynvml.nvmlDeviceGetHandleByUUID(uuid)
        self._found: dict[str, Any] = {}
        self._events = None
        with suppress(pynvml.NVMLError):
            events = pynvml.nvmlEventSetCreate()
            pynvml.nvmlDeviceRegisterEvents(self._gpu, pynvml.nvmlEventTypeXidCriticalError, events)
            self._events, self._found["xids"] = events, []

    def read(self) -> dict[str, Any]:
        """Return all that was found so far. What this GPU cannot report is left out."""
        for read in (self._ecc, self._remapping, self._throttling, self._heat, self._users):
            with suppress(pynvml.NVMLError):
                read()
        with suppress(pynvml.NVMLError):  # The wait times out when no event is left.
            for _ in range(_MOST_EVENTS_AT_ONCE if self._events else 0):
                self._add("xids", pynvml.nvmlEventSetWait(self._events, 1).eventData)
        return dict(self._found)

    def _add(self, name: str, *values: Any) -> None:
        self._found[name] = sorted({*self._found.get(name, ()), *values})

    def _keep_highest(self, name: str, value: int) -> None:
        self._found[name] = max(self._found.get(name, 0), value)

    def _ecc(self) -> None:
        for name, kind in (
            ("uncorrected_ecc_errors", pynvml.NVML_MEMORY_ERROR_TYPE_UNCORRECTED),
            ("corrected_ecc_errors", pynvml.NVML_MEMORY_ERROR_TYPE_CORRECTED),
        ):
            count = pynvml.nvmlDeviceGetTotalEccErrors(self._gpu, kind, pynvml.NVML_VOLATILE_ECC)
            self._keep_highest(name, count)

    def _remapping(self) -> None:
        *_, has_failed = pynvml.nvmlDeviceGetRemappedRows(self._gpu)
        self._found["row_remapping_failed"] = bool(has_failed)

    def _throttling(self) -> None:
        reasons = pynvml.nvmlDeviceGetCurrentClocksThrottleReasons(self._gpu)
        self._add("throttled_by", *(name for name, bits in _THROTTLING.items() if reasons & bits))

    def _heat(self) -> None:
        celsius = pynvml.nvmlDeviceGetTemperature(self._gpu, pynvml.NVML_TEMPERATURE_GPU)
        self._keep_highest("hottest_celsius", celsius)

    def _users(self) -> None:
        # We count, since the driver's process ids are not ours inside a container.
        processes = pynvml.nvmlDeviceGetComputeRunningProcesses(self._gpu)
        self._keep_highest("other_processes", len(processes) - 1)


def have_nvlink(*uuids: str) -> bool:
    with suppress(pynvml.NVMLError):
        pynvml.nvmlInit()
        pair = map(pynvml.nvmlDeviceGetHandleByUUID, uuids)
        status = pynvml.nvmlDeviceGetP2PStatus(*pair, pynvml.NVML_P2P_CAPS_INDEX_NVLINK)
        return bool(status == pynvml.NVML_P2P_STATUS_OK)
    return False
