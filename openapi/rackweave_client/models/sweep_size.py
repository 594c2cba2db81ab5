from typing import Literal, cast

SweepSize = Literal["full", "small"]


def check_sweep_size(value: str) -> SweepSize:
    """A newer server may send a value that is not listed here. It is passed on as it is."""
    return cast(SweepSize, value)
