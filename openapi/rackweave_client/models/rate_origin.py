from typing import Literal, cast

RateOrigin = Literal["benchmark", "given"]


def check_rate_origin(value: str) -> RateOrigin:
    """A newer server may send a value that is not listed here. It is passed on as it is."""
    return cast(RateOrigin, value)
