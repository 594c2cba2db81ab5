from typing import Literal, cast

RateSource = Literal["reference", "site"]


def check_rate_source(value: str) -> RateSource:
    """A newer server may send a value that is not listed here. It is passed on as it is."""
    return cast(RateSource, value)
