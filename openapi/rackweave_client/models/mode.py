from typing import Literal, cast

Mode = Literal["throughput", "time_to_loss"]


def check_mode(value: str) -> Mode:
    """A newer server may send a value that is not listed here. It is passed on as it is."""
    return cast(Mode, value)
