"""The list of problems that need a person to act, as the API shows it."""

from datetime import datetime
from enum import StrEnum

from pydantic import Field

from rackweave.domain.common.pages import Page
from rackweave.domain.common.values import View


class Severity(StrEnum):
    CRITICAL = "critical"
    WARNING = "warning"
    NOTICE = "notice"


class ConcernKind(StrEnum):
    """The kinds of problem that need attention, worst first."""

    FABRIC_UNREACHABLE = "fabric_unreachable"
    VOLUME_UNAVAILABLE = "volume_unavailable"
    VOLUME_DEGRADED = "volume_degraded"
    ARRAY_DEGRADED = "array_degraded"
    COMPOSITION_DEGRADED = "composition_degraded"
    RESERVATION_AT_RISK = "reservation_at_risk"
    LEASE_ENDING = "lease_ending"
    FABRIC_PAUSED = "fabric_paused"
    COMPOSITION_HELD_UP = "composition_held_up"
    JOB_HELD_UP = "job_held_up"
    AGENT_SILENT = "agent_silent"
    HOST_MISSING = "host_missing"
    DEVICE_FAILED = "device_failed"
    DEVICE_MISSING = "device_missing"
    DEVICE_WARNING = "device_warning"
    HOST_NEEDS_AGENT = "host_needs_agent"
    NOTIFICATIONS_FAILING = "notifications_failing"
    BACKUP_FAILED = "backup_failed"
    BACKUP_OVERDUE = "backup_overdue"
    DRIVE_HELD = "drive_held"
    OWNER_LEFT = "owner_left"
    DRIVE_KEPT = "drive_kept"
    VOLUME_FAILED = "volume_failed"
    COMPOSITION_FAILED = "composition_failed"
    BENCHMARK_BEHIND = "benchmark_behind"
    DEVICE_OUT_OF_SERVICE = "device_out_of_service"
    HOST_FOREIGN = "host_foreign"


class Concern(View):
    """A current or imminent problem. It disappears from the list when its cause is fixed."""

    kind: ConcernKind
    severity: Severity
    subject: str = Field(
        description="The name of what it is about. An array has its host's, "
        "and a backup that of the machine that it ran on."
    )
    subject_id: str
    fabric: str | None
    project: str | None
    cause: str
    time: datetime | None = Field(
        description="When a lease or a drive's grace period ends, a reservation starts, a run "
        "ended, a route began to fail, the backup timer last ran, or a fabric or an agent was last "
        "heard from."
    )
    advice: str = Field(description="What to do.")
    command: str = Field(description="The command that `advice` speaks of.")


class Attention(Page[Concern]):
    """A page of concerns, worst first, and how many there are on all pages."""

    total: int
    critical: int
    warning: int
    notice: int
