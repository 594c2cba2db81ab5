from typing import Literal, cast

Basis = Literal["estimated", "measured", "published"]


def check_basis(value: str) -> Basis:
    """A newer server may send a value that is not listed here. It is passed on as it is."""
    return cast(Basis, value)
