from typing import Literal, cast

TrialOutcome = Literal["failed", "not_tried", "passed", "pending"]


def check_trial_outcome(value: str) -> TrialOutcome:
    """A newer server may send a value that is not listed here. It is passed on as it is."""
    return cast(TrialOutcome, value)
