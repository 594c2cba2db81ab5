from typing import Literal, cast

VolumeFormat = Literal["ext4", "raw"]


def check_volume_format(value: str) -> VolumeFormat:
    """A newer server may send a value that is not listed here. It is passed on as it is."""
    return cast(VolumeFormat, value)
