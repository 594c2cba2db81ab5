"""The shape of a run: all that must be equal for two runs to be expected to go equally fast.

It leaves out what a baseline is there to catch: which host and which devices, how they are
wired, and the versions of the software.
"""

import hashlib
import json
from collections import Counter
from collections.abc import Iterable
from typing import Any

from rackweave.domain.benchmarks.benchmarks import Benchmark, BenchmarkResult
from rackweave.domain.benchmarks.results import Hardware
from rackweave.domain.compositions.compositions import Node
from rackweave.domain.inventory.inventory import DeviceKind

# A fixed list, so that runs still match their baselines when a newer agent reports more settings.
_SPEED_SETTINGS = (
    *("preset", "nodes", "processes", "batch_size", "precision", "fast", "strategy", "backend"),
    *("memory_limit_gib", "mode", "data", "staging", "cold_reads"),
    *("largest_mib", "file_mib", "engine", "model_size"),
)
_LEARNING_SETTINGS = (
    *("target_loss", "validate_every", "patience", "steps"),
    *("learning_rate", "learning_rate_warmup"),
)


def of(run: Benchmark) -> dict[str, Any]:
    """Returns a run's shape. Its digest is stored, so changing what it holds needs a migration."""
    result = result_of(run)
    shape = {"workload": run.workload.value, **settings(result)}
    if result.settings.get("batch_searched"):
        shape["batch_size"] = "max"  # The search need not end on the same size each time.
    shape |= {
        "drive_as_scratch": run.parameters.get("drive_as_scratch") or None,
        "volume": result.volume and result.volume.name,
        "devices": _tally(f"{d.model} ({d.kind})" for node in _nodes(run) for d in node.devices),
        "p2p": p2p(run),
        "simulated_fabric": result.simulated_fabric,
        "ran_on": ran_on(result.hardware),
        "cpu": _cpu(result.hardware),
    }
    return {name: value for name, value in shape.items() if value is not None}


def digest(run: Benchmark) -> str:
    return hashlib.sha256(json.dumps(of(run), sort_keys=True).encode()).hexdigest()


def result_of(run: Benchmark) -> BenchmarkResult:
    assert run.result is not None, "only a run that succeeded has a shape"
    return run.result


def settings(result: BenchmarkResult) -> dict[str, Any]:
    """Returns the settings that affect a run's speed, or its time to a loss if it measures that."""
    names = _SPEED_SETTINGS + (_LEARNING_SETTINGS if result.time_to_loss else ())
    found = {name: result.settings.get(name) for name in names}
    # The stored shapes of runs that decoded on the CPUs have no such entry.
    found["decode_on"] = "gpu" if result.settings.get("decode_on") == "gpu" else None
    return found | {"data": found["data"] or None, "data_kind": result.dataset.get("kind")}


def p2p(run: Benchmark) -> bool | None:
    """Whether peer-to-peer was on. None for one GPU, or if neither run nor fabric set it."""
    node = _nodes(run)[0]
    if sum(device.kind is DeviceKind.GPU for device in node.devices) < 2:
        return None
    result = result_of(run)
    return False if result.p2p_off or result.composition.request.p2p is False else node.p2p or None


def ran_on(hardware: Hardware) -> str:
    return _tally(gpu.name for gpu in hardware.gpus) or f"CPU: {_cpu(hardware)}"


def processor(hardware: Hardware) -> str:
    """Names the GPU model, or else the CPU, without a count."""
    return ", ".join(sorted({gpu.name for gpu in hardware.gpus})) or _cpu(hardware)


def _cpu(hardware: Hardware) -> str:
    return f"{hardware.cpu}, {hardware.cpu_cores} cores"


def _nodes(run: Benchmark) -> list[Node]:
    return [node for node in result_of(run).composition.nodes if node.host in run.hosts]


def _tally(things: Iterable[str]) -> str:
    return ", ".join(f"{count} x {thing}" for thing, count in sorted(Counter(things).items()))
