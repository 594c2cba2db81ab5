from typing import Literal, cast

Order = Literal["newest", "oldest"]


def check_order(value: str) -> Order:
    """A newer server may send a value that is not listed here. It is passed on as it is."""
    return cast(Order, value)
