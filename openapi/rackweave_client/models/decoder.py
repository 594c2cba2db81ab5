from typing import Literal, cast

Decoder = Literal["cpu", "gpu"]


def check_decoder(value: str) -> Decoder:
    """A newer server may send a value that is not listed here. It is passed on as it is."""
    return cast(Decoder, value)
