from typing import Literal, cast

SweepState = Literal["cancelled", "failed", "releasing", "running", "succeeded"]


def check_sweep_state(value: str) -> SweepState:
    """A newer server may send a value that is not listed here. It is passed on as it is."""
    return cast(SweepState, value)
