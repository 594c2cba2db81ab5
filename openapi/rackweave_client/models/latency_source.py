from typing import Literal, cast

LatencySource = Literal["storage_workload", "training"]


def check_latency_source(value: str) -> LatencySource:
    """A newer server may send a value that is not listed here. It is passed on as it is."""
    return cast(LatencySource, value)
