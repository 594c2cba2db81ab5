"""The workload itself, with CPUs and a stand-in for NVML in place of GPUs."""

import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace

import pynvml
import pytest

from rackweave.agent.benchmarks import Benchmark
from rackweave.agent.jobs.policy import Policy
from rackweave.domain.benchmarks.results import Measurement
from rackweave.domain.hosts.agents import Assignment, DataRoots
from rackweave.workloads.check.watch import Watch
from rackweave.workloads.job_folder import JobFolder
from tests.support import cli as command_line
from tests.support.api import lines


@pytest.mark.system
def test_a_new_user_checks_a_simulated_node(local_pod, processes, monkeypatch, capsys):
    local_pod.compose(devices=lines(gpu=3))
    processes.agent(local_pod)
    cli = command_line.connected(local_pod, monkeypatch, capsys)

    shown = cli("check big --burn-in 1s").out

    assert "host-1: passed" in shown
    assert "simulated, on CPU" in shown
    assert all(name in shown for name in ("gpu0", "gpu1", "gpu2"))
    assert "with a burn-in of 1s (simulated)" in cli("device show gpu1").out
    (run,) = local_pod.items("benchmarks")
    assert run["result"]["seconds"] > 1
    assert all(gpu["together_gbytes_per_s"] for gpu in run["result"]["gpu_readings"])


@pytest.mark.system
def test_each_fault_is_found_and_hides_no_other_result(tmp_path):
    folder = JobFolder(tmp_path)
    folder.write(
        "order", {"workload": "check", "node_gpus": 6, "simulated": True, "p2p_off": False}
    )

    command = [sys.executable, "-m", "tests.support.faulty_check", tmp_path]
    subprocess.run(command, check=True, cwd=Path(__file__).parents[2])

    gpus = Measurement.model_validate(folder.read("result")).gpu_readings
    assert [gpu.wrong_products > 0 for gpu in gpus] == [True] + [False] * 5
    assert [gpu.wrong_words for gpu in gpus] == [0, 4, 0, 0, 0, 0]
    assert [gpu.error for gpu in gpus] == [
        None,
        None,
        "its process crashed",
        "it hung: a test did not end within 4 s",
        "RuntimeError: CUDA error: unspecified launch failure",
        None,
    ]
    assert all(gpu.matrix_tflops for gpu in gpus)
    assert gpus[5].to_host_gbytes_per_s
    assert not folder.has("stuck")


def test_the_agent_does_not_wait_for_a_process_that_is_stuck_in_the_driver(tmp_path):
    facts = {"benchmark_id": "b", "project": "p", "project_id": "p", "timeout_seconds": 1}
    assignment = Assignment(job={"workload": "check"}, gpus=1, simulated=False, **facts)
    job = Benchmark(assignment, Policy(DataRoots(), [], tmp_path, None), "host-1")
    job.prepare(SimpleNamespace(folder=tmp_path, account=None, cache=None, cleanup=ExitStack()))
    folder = JobFolder(tmp_path)

    folder.write("result", {"rate": 1})
    assert "measurement" not in job.status()
    folder.write("stuck", {})
    assert job.status()["measurement"] == {"rate": 1}


def test_the_watch_keeps_what_has_passed_and_leaves_out_what_a_gpu_cannot_say(monkeypatch):
    events = [SimpleNamespace(eventData=48)]
    reasons = [pynvml.nvmlClocksThrottleReasonSwPowerCap, 0x40]

    def unsupported(*_):
        raise pynvml.NVMLError(pynvml.NVML_ERROR_NOT_SUPPORTED)

    for name, function in {
        "Init": lambda: None,
        "DeviceGetHandleByUUID": str,
        "EventSetCreate": object,
        "DeviceRegisterEvents": lambda *_: None,
        "EventSetWait": lambda *_: events.pop() if events else unsupported(),
        "DeviceGetTotalEccErrors": unsupported,
        "DeviceGetRemappedRows": lambda _: (0, 0, 0, 0),
        "DeviceGetCurrentClocksThrottleReasons": lambda _: reasons.pop(),
        "DeviceGetTemperature": lambda *_: 91,
        "DeviceGetComputeRunningProcesses": lambda _: ["ours", "another"],
    }.items():
        monkeypatch.setattr(pynvml, f"nvml{name}", function)
    watch = Watch("GPU-1")
    watch.read()

    assert watch.read() == {
        "xids": [48],
        "row_remapping_failed": False,
        "throttled_by": ["heat"],
        "hottest_celsius": 91,
        "other_processes": 1,
    }
