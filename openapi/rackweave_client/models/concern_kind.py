from typing import Literal, cast

ConcernKind = Literal[
    "agent_silent",
    "array_degraded",
    "backup_failed",
    "backup_overdue",
    "benchmark_behind",
    "composition_degraded",
    "composition_failed",
    "composition_held_up",
    "device_failed",
    "device_missing",
    "device_out_of_service",
    "device_warning",
    "drive_held",
    "drive_kept",
    "fabric_paused",
    "fabric_unreachable",
    "host_foreign",
    "host_missing",
    "host_needs_agent",
    "job_held_up",
    "lease_ending",
    "notifications_failing",
    "owner_left",
    "reservation_at_risk",
    "volume_degraded",
    "volume_failed",
    "volume_unavailable",
]


def check_concern_kind(value: str) -> ConcernKind:
    """A newer server may send a value that is not listed here. It is passed on as it is."""
    return cast(ConcernKind, value)
