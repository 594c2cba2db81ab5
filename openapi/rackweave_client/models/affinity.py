from typing import Literal, cast

Affinity = Literal["any", "preferred", "required"]


def check_affinity(value: str) -> Affinity:
    """A newer server may send a value that is not listed here. It is passed on as it is."""
    return cast(Affinity, value)
