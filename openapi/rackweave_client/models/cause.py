from typing import Literal, cast

Cause = Literal["agent_lost", "device_failed", "does_not_fit", "error", "lease_ended", "timed_out"]


def check_cause(value: str) -> Cause:
    """A newer server may send a value that is not listed here. It is passed on as it is."""
    return cast(Cause, value)
