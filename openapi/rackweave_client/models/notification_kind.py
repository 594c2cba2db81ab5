from typing import Literal, cast

NotificationKind = Literal[
    "attention",
    "degraded",
    "drives_expiring",
    "expiring",
    "failed",
    "maintenance",
    "ready",
    "released",
    "reservation_at_risk",
    "run_ended",
]


def check_notification_kind(value: str) -> NotificationKind:
    """A newer server may send a value that is not listed here. It is passed on as it is."""
    return cast(NotificationKind, value)
