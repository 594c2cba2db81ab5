from typing import Literal, cast

BenchmarkState = Literal["cancelled", "failed", "queued", "running", "succeeded"]


def check_benchmark_state(value: str) -> BenchmarkState:
    """A newer server may send a value that is not listed here. It is passed on as it is."""
    return cast(BenchmarkState, value)
