"""Showing training from a local copy beside training from shared storage."""

from collections.abc import Callable

from rackweave.cli import output
from rackweave.domain.benchmarks.reports import LatencySource
from rackweave.remote import Json

_LATENCIES = {
    LatencySource.TRAINING.value: "the block device's mean for a read, during training",
    LatencySource.STORAGE.value: "the `storage` workload's median for a 4 KiB read, not training's",
}


def print_pairs(report: Json, experiment: str) -> None:
    points = {point["number"]: point | (point["result"] or {}) for point in report["points"]}
    pairs = [
        pair | {"runs": [points[pair["local"]], points[pair["shared"]]]}
        for pair in report["side_by_side"]
        if pair["experiment"] == experiment
    ]
    if not pairs:
        return
    sides = dict.fromkeys(" | ".join(run["data_source"] for run in p["runs"]) for p in pairs)
    output.say(f"\nside by side: {'; '.join(sides)}")
    columns: output.Columns = {
        "points": _both("number", "d"),
        "model": "workload",
        "batch": "batch_size",
        "images/s": _both("rate", ",.1f"),
        "time s": _both("seconds", ",.2f"),
        "read mb/s": _both("read_mbytes_per_s", ",.1f"),
        "latency us": _both("read_latency_us", ",.0f"),
        "network mb/s": _both("network_mbytes_per_s", ",.1f"),
        "cpu cores": _both("host_cpu_cores_used", ".1f"),
    }
    output.table(pairs, columns, False, "")
    output.say("network and CPU are those of the whole host")
    for source, meaning in _LATENCIES.items():
        given = [p for p in pairs if p["runs"][0]["read_latency_from"] == source]
        numbers = ", ".join(str(run["number"]) for pair in given for run in pair["runs"])
        if given:
            which = "" if len(given) == len(pairs) else f" of points {numbers}"
            output.say(f"latency{which} is {meaning}")


def _both(field: str, style: str) -> Callable[[Json], str]:
    return lambda pair: " | ".join(
        "-" if run[field] is None else format(run[field], style) for run in pair["runs"]
    )
