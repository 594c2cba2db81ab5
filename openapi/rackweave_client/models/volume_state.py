from typing import Literal, cast

VolumeState = Literal[
    "creating",
    "degraded",
    "deleted",
    "deleting",
    "failed",
    "growing",
    "ready",
    "sealing",
    "unavailable",
]


def check_volume_state(value: str) -> VolumeState:
    """A newer server may send a value that is not listed here. It is passed on as it is."""
    return cast(VolumeState, value)
