"""The figures of a run, from the records of all of its processes, and what limited it."""

from statistics import fmean
from typing import Any

import numpy as np

from rackweave.workloads import gauges

# A wait below these shares of the steps' time is not worth recomposing for.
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
    # All wait for the process whose data comes last. To the others that looks like communication,
    # so only the shortest wait of each step is the interconnect's doing.
    data = min(float(data_waits.max(axis=0).sum() / durations.sum()), 1)
    communication = min(float(exchanges.min(axis=0).sum() / durations.sum()), 1 - data)
    hungriest = ranks[data_waits.sum(axis=1).argmax()]
    losses = np.mean([rank["losses"] for rank in ranks], axis=0).tolist()
    return {
        "rate": sum(rank["work"] for rank in ranks) / seconds,
        "seconds": seconds,
        "first_loss": fmean(rank["first_loss"] for rank in ranks),
        "last_loss": fmean(rank["last_loss"] for rank in ranks),
        "curve": [point | {"loss": loss} for point, loss in zip(curve, losses, strict=True)],
        "step_ms": gauges.percentiles(durations * 1000),
        "data_wait_share": data,
        "communication_share": communication,
        "peak_memory_gib": max(rank["peak_memory_gib"] for rank in ranks),
        **gauges.combined(ranks),
        **_verdict(data, communication, hungriest),
    }


def _verdict(data: float, communication: float, hungriest: dict[str, Any]) -> dict[str, str]:
    """From shares of the steps' time, and the loaders of the process that waited most."""
    waited, busy = hungriest["reading"]
    if data < _DATA_SHARE and communication < _COMMUNICATION_SHARE:
        limit, why = "compute", f"computing took {1 - data - communication:.0%} of the time"
    elif communication >= max(data, _COMMUNICATION_SHARE):
        limit, why = "interconnect", f"{communication:.0%} of the time went on exchanging gradients"
    elif busy < _BUSY_SHARE * hungriest["loaders_feeding_a_gpu"] * hungriest["seconds"]:
        limit = "interconnect"
        why = f"{data:.0%} of the time went on waiting for data that was ready, to reach the GPU"
    elif waited > _STORAGE_SHARE * busy:
        limit = "storage"
        why = f"{data:.0%} of the time went on waiting for data, which waited for its files"
    else:
        limit = "input_decoding"
        why = f"{data:.0%} of the time went on waiting for data, which the CPUs were preparing"
    return {"bottleneck": limit, "verdict": why}
