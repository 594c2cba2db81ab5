from typing import Literal, cast

Bottleneck = Literal["compute", "input_decoding", "interconnect", "storage"]


def check_bottleneck(value: str) -> Bottleneck:
    """A newer server may send a value that is not listed here. It is passed on as it is."""
    return cast(Bottleneck, value)
