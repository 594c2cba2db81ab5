"""The order of a check's tests on one node, and their time limits."""

import os
import time
from collections.abc import Sequence
from typing import Any

from rackweave.workloads import hardware
from rackweave.workloads.check import probes
from rackweave.workloads.check.testers import Found, Tester, ask, stop_all
from rackweave.workloads.job_folder import JobFolder, WorkloadError

# A sound GPU needs a small part of each of these.
_TEST_SECONDS = 60
_LINK_SECONDS = 15
_PEER_SECONDS = 45
_STOP_SECONDS = 10


def measure(spec: dict[str, Any], folder: JobFolder) -> dict[str, Any]:
    started, count = time.monotonic(), spec["node_gpus"]
    gpus = _real_gpus(count, spec["simulated"])
    preset = spec.get("preset", "full" if gpus else "small")
    sizes = probes.SIZES[preset]
    if not gpus:  # Each process would otherwise fill the host's memory.
        preset, sizes = "small", probes.SIZES["small"]
    if spec["simulated"]:
        print(f"the fabric is simulated: the check is of this machine's {'GPU' if gpus else 'CPU'}")
    testers = [Tester(sizes, [gpus[index]] if gpus else None) for index in range(count)]
    try:
        folder.progress("testing matrices and memory")
        ask(testers, _TEST_SECONDS, "begin")
        for index, tester in enumerate(testers):  # In turns, since GPUs may share an uplink.
            folder.progress("testing host links", index, count)
            ask([tester], _LINK_SECONDS, "host_link")
        if count > 1:
            ask(testers, _LINK_SECONDS, "shared_host_link")
        _burn_in(testers, spec.get("burn_in_seconds", 0), folder)
    finally:
        _stop(testers, folder)
    sound = {index: gpu for index, gpu in enumerate(gpus) if testers[index].works}
    peers = _peer_links(sizes, sound, folder) if sound and not spec["p2p_off"] else {}

    described = [t.found.pop("hardware") for t in testers if "hardware" in t.found]
    machine = described[0] if described else hardware.describe(0)
    # A GPU that never answered is still known by the UUID that it was selected with.
    uuids = {index: gpu for index, gpu in enumerate(gpus) if gpu.startswith("GPU-")}
    readings = [{"uuid": uuids.get(index)} | t.found for index, t in enumerate(testers)]
    settings = {"workload": "check", "preset": preset, "processes": count}
    return {
        "rate": sum(reading.get("matrix_tflops", 0) for reading in readings),
        "unit": "TFLOP/s",
        "first_loss": None,
        "last_loss": None,
        "seconds": time.monotonic() - started,
        "settings": settings | {"burn_in_seconds": spec.get("burn_in_seconds", 0)},
        "dataset": {"kind": "synthetic"},
        "hardware": machine | {"gpus": [gpu for each in described for gpu in each["gpus"]]},
        "gpu_readings": readings,
        "peer_readings": peers.get("links", []),
        "peer_error": peers.get("error"),
    }


def _real_gpus(count: int, simulated: bool) -> list[str]:
    """What selects each GPU in CUDA_VISIBLE_DEVICES. It is empty if CPUs must stand in."""
    visible = os.environ.get("CUDA_VISIBLE_DEVICES")
    gpus = visible.split(",") if visible else [str(index) for index in range(count)]
    if simulated:
        counter = Tester(probes.SIZES["small"], None)
        ask([counter], _LINK_SECONDS, "count_gpus")
        counter.stop()
        if counter.found.get("gpus", 0) < count:
            return []
    elif visible == "" or len(gpus) < count:
        raise WorkloadError(f"the node has {count} GPUs, but not all of them are visible to CUDA")
    return gpus[:count]


def _burn_in(testers: Sequence[Tester], seconds: int, folder: JobFolder) -> None:
    started = time.monotonic()
    while (done := time.monotonic() - started) < seconds and any(t.works for t in testers):
        folder.progress("burning in", int(done), seconds)
        ask(testers, _TEST_SECONDS, "burn")


def _peer_links(sizes: probes.Sizes, gpus: dict[int, str], folder: JobFolder) -> Found:
    if len(gpus) < 2:
        return {}
    folder.progress("testing peer links")
    tester = Tester(sizes, list(gpus.values()))
    ask([tester], _PEER_SECONDS, "peer_links", list(gpus))
    _stop([tester], folder)
    return tester.found


def _stop(testers: Sequence[Tester], folder: JobFolder) -> None:
    if not stop_all(testers, _STOP_SECONDS):
        print("a process is stuck in the GPU's driver; this host may need a reboot")
        folder.write("stuck", {})
