from typing import Literal, cast

PointState = Literal[
    "cancelled", "composing", "does_not_fit", "failed", "pending", "running", "skipped", "succeeded"
]


def check_point_state(value: str) -> PointState:
    """A newer server may send a value that is not listed here. It is passed on as it is."""
    return cast(PointState, value)
