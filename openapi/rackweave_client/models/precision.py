from typing import Literal, cast

Precision = Literal["amp", "fp32", "fp8"]


def check_precision(value: str) -> Precision:
    """A newer server may send a value that is not listed here. It is passed on as it is."""
    return cast(Precision, value)
