from typing import Literal, cast

StepAction = Literal[
    "attach_volume",
    "compose",
    "create_profile",
    "detach_volume",
    "release",
    "renew",
    "replace_profile",
    "resize",
    "update",
    "wait",
]


def check_step_action(value: str) -> StepAction:
    """A newer server may send a value that is not listed here. It is passed on as it is."""
    return cast(StepAction, value)
