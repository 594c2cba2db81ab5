from typing import Literal, cast

Storage = Literal["in_place", "staged", "synthetic"]


def check_storage(value: str) -> Storage:
    """A newer server may send a value that is not listed here. It is passed on as it is."""
    return cast(Storage, value)
