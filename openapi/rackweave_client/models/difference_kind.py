from typing import Literal, cast

DifferenceKind = Literal[
    "change_pending",
    "degraded",
    "expiring",
    "foreign",
    "missing_storage",
    "not_observed",
    "queued",
    "storage_pending",
    "unknown_machine",
    "unknown_storage",
]


def check_difference_kind(value: str) -> DifferenceKind:
    """A newer server may send a value that is not listed here. It is passed on as it is."""
    return cast(DifferenceKind, value)
