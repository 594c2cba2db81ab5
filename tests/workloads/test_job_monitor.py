"""The GPU figures of a user's job, with a stand-in for NVIDIA's driver."""

from types import SimpleNamespace

import pynvml
import pytest

from rackweave.domain.user_jobs.agents import JobMeasurement
from rackweave.workloads.job_folder import JobFolder
from rackweave.workloads.user_job import monitor
from tests.support.api import eventually


def test_only_the_nodes_gpus_count_and_a_missing_reading_is_null(tmp_path, monkeypatch):
    def power(gpu):
        if gpu == 2:
            raise pynvml.NVMLError(pynvml.NVML_ERROR_NOT_SUPPORTED)
        return 300_000

    driver = {
        "Init": lambda: None,
        "DeviceGetCount": lambda: 3,
        "DeviceGetHandleByUUID": lambda uuid: int(uuid[-1]),
        "DeviceGetUUID": lambda gpu: f"GPU-{gpu}",
        "DeviceGetName": lambda _: "A100",
        "DeviceGetUtilizationRates": lambda gpu: SimpleNamespace(gpu=40 * gpu),
        "DeviceGetMemoryInfo": lambda gpu, *_: SimpleNamespace(used=gpu * 2**30, total=2**35),
        "DeviceGetPcieThroughput": lambda *_: 500_000,
        "DeviceGetPowerUsage": power,
    }
    for name, function in driver.items():
        monkeypatch.setattr(pynvml, f"nvml{name}", function)
    monkeypatch.setattr(monitor, "_SAMPLE_SECONDS", 0.01)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "GPU-1,GPU-2")
    folder = JobFolder(tmp_path)

    with monitor.measuring(folder, 2, {}):
        eventually(lambda: folder.has("usage"))

    measured = JobMeasurement(**folder.read("usage"))
    assert (measured.gpu_use, measured.gpu_watts) == (pytest.approx(0.6), None)
    assert (measured.peak_memory_gib, measured.link_mbytes_per_s) == (2, 2000)
    assert [gpu.uuid for gpu in measured.hardware.gpus] == ["GPU-1", "GPU-2"]
