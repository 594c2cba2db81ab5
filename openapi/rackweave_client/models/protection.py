from typing import Literal, cast

Protection = Literal["none", "raid1", "raid5", "raid6"]


def check_protection(value: str) -> Protection:
    """A newer server may send a value that is not listed here. It is passed on as it is."""
    return cast(Protection, value)
