from typing import Literal, cast

Health = Literal["failed", "missing", "ok", "warning"]


def check_health(value: str) -> Health:
    """A newer server may send a value that is not listed here. It is passed on as it is."""
    return cast(Health, value)
