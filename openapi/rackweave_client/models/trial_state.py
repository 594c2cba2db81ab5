from typing import Literal, cast

TrialState = Literal["cancelled", "failed", "passed", "running", "stopping"]


def check_trial_state(value: str) -> TrialState:
    """A newer server may send a value that is not listed here. It is passed on as it is."""
    return cast(TrialState, value)
