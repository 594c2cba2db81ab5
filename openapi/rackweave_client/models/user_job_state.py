from typing import Literal, cast

UserJobState = Literal["cancelled", "failed", "queued", "running", "stopping", "succeeded"]


def check_user_job_state(value: str) -> UserJobState:
    """A newer server may send a value that is not listed here. It is passed on as it is."""
    return cast(UserJobState, value)
