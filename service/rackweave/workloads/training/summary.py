"""The figures of a run, from the records of all of its processes, and what limited it."""

from statistics import fmean
from typing import Any

import numpy as np

from rackweave.workloads import utilization
from rackweave.workloads.training import straggler

# Waits below these fractions of the step time are too small to be called the bottleneck.
_DATA_SHARE = 0.1
_COMMUNICATION_SHARE = 0.2
# Loaders that wait for files for this much of their time would go faster on better storage.
_STORAGE_SHARE = 0.2
# Loaders that work for less of the time than this are not what holds a run up.
_BUSY_SHARE = 0.5


def of(ranks: list[dict[str, Any]], curve: list[dict[str, Any]]) -> dict[str, Any]:
    seconds = max(rank["seconds"] for rank in ranks)
    steps, data_waits, exchanges = np.array([rank["timed"] for rank in ranks]).transpose(2, 0, 1)
    durations = steps.mean(axis=0)
    # All ranks wait for the one whose data comes last, and to the others that looks like
    # communication. So only the shortest wait of each step is blamed on the interconnect.
    data = min(float(data_waits.max(axis=0).sum() / durations.sum()), 1)
    communication = min(float(exchanges.min(axis=0).sum() / durations.sum()), 1 - data)
    slowest_input = ranks[data_waits.sum(axis=1).argmax()]
    losses = np.mean([rank["losses"] for rank in ranks], axis=0).tolist()
    return {
        "rate": sum(rank["work"] for rank in ranks) / seconds,
        "seconds": seconds,
        "first_loss": fmean(rank["first_loss"] for rank in ranks),
        "last_loss": fmean(rank["last_loss"] for rank in ranks),
        "curve": [point | {"loss": loss} for point, loss in zip(curve, losses, strict=True)],
        "step_ms": utilization.percentiles(durations * 1000),
        "data_wait_share": data,
        "communication_share": communication,
        "straggler": straggler.find(ranks),
        "peak_memory_gib": max(rank["peak_memory_gib"] for rank in ranks),
        **utilization.combined(ranks),
        **_verdict(data, communication, slowest_input),
    }


def _verdict(data: float, communication: float, slowest_input: dict[str, Any]) -> dict[str, str]:
    """Name the bottleneck, from fractions of step time and the rank that waited most for data."""
    waited, busy = slowest_input["reading"]
    had_spare_time = (
        busy < _BUSY_SHARE * slowest_input["loaders_feeding_a_gpu"] * slowest_input["seconds"]
    )
    if data < _DATA_SHARE and communication < _COMMUNICATION_SHARE:
        limit, why = "compute", f"computing took {1 - data - communication:.0%} of the time"
    elif communication >= max(data, _COMMUNICATION_SHARE):
        limit, why = "interconnect", f"{communication:.0%} of the time went on exchanging gradients"
    elif had_spare_time and slowest_input["decode_on"] == "gpu":
        limit = "input_decoding"
        why = f"{data:.0%} of the time went on waiting for data, which the GPU was decoding"
    elif had_spare_time:
        limit = "interconnect"
        why = f"{data:.0%} of the time went on waiting for data that was ready, to reach the GPU"
    elif waited > _STORAGE_SHARE * busy:
        limit = "storage"
        why = f"{data:.0%} of the time went on waiting for data, which waited for its files"
    else:
        limit = "input_decoding"
        why = f"{data:.0%} of the time went on waiting for data, which the CPUs were preparing"
    return {"bottleneck": limit, "verdict": why}
