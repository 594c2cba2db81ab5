from typing import Literal, cast

StepAction = Literal[
    "compose", "create_profile", "release", "renew", "replace_profile", "resize", "update", "wait"
]


def check_step_action(value: str) -> StepAction:
    """A newer server may send a value that is not listed here. It is passed on as it is."""
    return cast(StepAction, value)
