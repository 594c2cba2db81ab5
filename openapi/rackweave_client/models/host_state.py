from typing import Literal, cast

HostState = Literal["composed", "foreign", "free", "unavailable"]


def check_host_state(value: str) -> HostState:
    """A newer server may send a value that is not listed here. It is passed on as it is."""
    return cast(HostState, value)
