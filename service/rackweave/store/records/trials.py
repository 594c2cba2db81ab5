"""The record of a fabric's trial."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from rackweave.domain.hosts.host_checks import HostAnswer, HostTask
from rackweave.domain.trials import TrialCheck, TrialState
from rackweave.store.records.base import Record


@dataclass(kw_only=True, eq=False)
class TrialRecord(Record):
    """It changes only under its fabric's lock. Its parts have its id as their `trial_id`."""

    id: str
    fabric_id: str
    host_id: str
    host: str
    devices: Sequence[str]
    """The devices' names, for the report."""
    erase: Mapping[str, str]
    """The names of the drives that may be erased, by their ids."""
    allow_power_cycle: bool
    ignore_agent: bool
    simulated: bool
    created_by: str
    created_at: datetime
    ended_at: datetime | None = None

    # Its progress.
    state: TrialState = TrialState.RUNNING
    stop_reason: str | None = None
    """Why it stops before its last check."""
    is_cancelled: bool = False
    holdup: str | None = None
    """What it is waiting for."""
    last_failure: str | None = None
    """The last holdup that was recorded as an event, so that each retry does not repeat it."""
    due_at: datetime | None = None
    """When the reconciler should next work on it. None exactly when it has ended."""
    has_changed_parts: bool = False
    """Set before a change is sent, and cleared when the parts are known to be back."""
    may_be_off: bool = False
    """Whether one of those changes may have left the host switched off."""

    # Its report.
    checks: Sequence[TrialCheck]
    times: Mapping[str, Sequence[float]] = field(default_factory=dict)
    """The seconds that each step took, by its action."""
    warnings: Sequence[str] = field(default_factory=list)

    # As on a node: what the host had at first, its agent's task, and the answer.
    baseline: Sequence[str] | None = None
    task: HostTask | None = None
    answer: HostAnswer | None = None

    # Read from its fabric.
    fabric: str = ""
    fabric_is_paused: bool = False
