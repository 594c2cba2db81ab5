from typing import Literal, cast

Preset = Literal["full", "small"]


def check_preset(value: str) -> Preset:
    """A newer server may send a value that is not listed here. It is passed on as it is."""
    return cast(Preset, value)
