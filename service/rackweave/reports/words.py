"""Formats figures and settings as text for reports."""

import math
from collections import Counter
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Any

from rackweave.domain.benchmarks.results import Hardware
from rackweave.domain.sweeps.sweeps import Coordinates

WORKLOADS = {
    "resnet50": "ResNet-50",
    "vgg19": "VGG-19",
    "transformer": "Transformer",
    "llm": "Language model",
    "allreduce": "All-reduce",
    "storage": "Storage",
    "check": "GPU check",
}
_NAMES = {
    "parameter_server_cpu": "CPU parameter server",
    "parameter_server_gpu": "GPU parameter server",
    "amp": "mixed precision",
    "nccl": "NCCL",
    "gloo": "Gloo",
}
_STORAGE = {"synthetic": "synthetic data", "staged": "local copy", "in_place": "data in place"}
AXES = {
    "workload": "Workload",
    "gpus": "GPUs per node",
    "nodes": "Nodes",
    "batch_size": "Batch size per GPU",
    "strategy": "Strategy",
    "storage": "Storage",
    "p2p": "Peer-to-peer",
    "backend": "Backend",
    "precision": "Precision",
}


def name(value: str) -> str:
    """Returns the display name of an enum value, such as a strategy or a state."""
    return _NAMES.get(value) or value.replace("_", " ")


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def coordinate(axis: str, value: Any) -> str:
    """Describes a value on an axis so that it is clear without a heading, as in `4 GPUs`."""
    match axis:
        case "workload":
            return WORKLOADS[value]
        case "gpus":
            return count(value, "GPU")
        case "nodes":
            return count(value, "node")
        case "batch_size":
            return "largest batch" if value == "max" else f"batch {value:,}"
        case "p2p":
            return f"peer-to-peer {plain(value)}"
        case "storage":
            return _STORAGE[value]
    return name(value)


def describe(point: Coordinates, axes: Iterable[str] = AXES) -> str:
    values = ((axis, getattr(point, axis)) for axis in axes)
    return ", ".join(coordinate(axis, value) for axis, value in values if value is not None)


def plain(value: Any) -> str:
    """Formats any JSON value that an agent has sent."""
    match value:
        case bool():
            return "on" if value else "off"
        case int():
            return f"{value:,}"
        case float():
            return figure(value)
        case dict():
            return ", ".join(f"{key} {plain(item)}" for key, item in value.items())
        case list():
            return ", ".join(map(plain, value))
    return "" if value is None else str(value)


def figure(value: float) -> str:
    """Formats a measurement: as a whole number from 1,000 up, and otherwise to four digits."""
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e15 else f"{value:.4g}"


def exact(value: float) -> str:
    return f"{value:,.10g}"


def short(value: float) -> str:
    """Formats a tick's round value, as in `20k`."""
    for size, suffix in ((1e9, "G"), (1e6, "M"), (1e3, "k")):
        if abs(value) >= size:
            return f"{value / size:.6g}{suffix}"
    return f"{value:.6g}"


def size(bytes_: float) -> str:
    power = min(int(math.log2(max(bytes_, 1))) // 10, 3)
    return f"{bytes_ / 1024**power:.4g} {('B', 'KiB', 'MiB', 'GiB')[power]}"


def share(value: float) -> str:
    return f"{value:.0%}"


def moment(time: datetime) -> str:
    return f"{time.astimezone(UTC):%Y-%m-%d %H:%M} UTC"


def ranges(numbers: Iterable[int]) -> str:
    """Formats numbers as ranges, as in `1 to 4, 7`."""
    runs: list[list[int]] = []
    for number in sorted(numbers):
        if runs and runs[-1][-1] == number - 1:
            runs[-1].append(number)
        else:
            runs.append([number])
    return ", ".join(f"{r[0]} to {r[-1]}" if r[2:] else ", ".join(map(str, r)) for r in runs)


def tally(things: Iterable[str]) -> str:
    return ", ".join(f"{number} x {thing}" for thing, number in Counter(things).items())


def processors(hardware: Hardware) -> str:
    on_cpu = f"CPU ({hardware.cpu}, {hardware.cpu_cores} cores)"
    return tally(gpu.name for gpu in hardware.gpus) or on_cpu


def measured_on(hardware: str, simulated_fabric: bool) -> str:
    return f"Measured on {hardware}" + ", not on the fabric's simulated devices" * simulated_fabric
