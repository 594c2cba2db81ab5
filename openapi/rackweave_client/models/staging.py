from typing import Literal, cast

Staging = Literal["in_place", "staged"]


def check_staging(value: str) -> Staging:
    """A newer server may send a value that is not listed here. It is passed on as it is."""
    return cast(Staging, value)
