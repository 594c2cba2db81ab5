"""Finding the process that the others of a run keep waiting for."""

from typing import Any

import numpy as np

_FEWEST_STEPS = 10
# Batches differ in size and clocks wander, so a straggler must be clearly last, and nearly always.
_LEAST_LAG = 0.1
_LEAST_SHARE_OF_STEPS = 0.9


def find(ranks: list[dict[str, Any]]) -> dict[str, Any] | None:
    steps, data_waits, exchanges = np.array([rank["timed"] for rank in ranks]).transpose(2, 0, 1)
    if len(ranks) < 2 or steps.shape[1] < _FEWEST_STEPS:
        return None
    # All processes end a step together, so only the time that each spent computing differs.
    computing = steps - data_waits - exchanges
    rank = int(np.median(computing, axis=1).argmax())
    others = np.median(np.delete(computing, rank, axis=0), axis=0)
    lag = computing[rank] - others
    is_late = lag > _LEAST_LAG * steps[rank]
    if is_late.mean() < _LEAST_SHARE_OF_STEPS or np.median(others) <= 0:
        return None
    return {"rank": rank, "slower_by": float(np.median(lag) / np.median(others))}
