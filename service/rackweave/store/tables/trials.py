"""Trials of fabrics. `store/records/trials.py` says what each column means."""

from sqlalchemy import Boolean, Column, Table, Text

from rackweave.domain.hosts.host_checks import HostAnswer, HostTask
from rackweave.domain.trials import TrialCheck, TrialState
from rackweave.store.tables.columns import (
    EnumText,
    Id,
    Json,
    JsonOf,
    UtcTime,
    key,
    metadata,
    part_of,
    required,
)

trials = Table(
    "trials",
    metadata,
    key(),
    part_of("fabric_id", "fabrics", nullable=False, index=True),
    required("host_id", Id),
    required("host", Text),
    required("devices", Json),
    required("erase", Json),
    required("allow_power_cycle", Boolean),
    required("ignore_agent", Boolean),
    required("simulated", Boolean),
    required("state", EnumText(TrialState)),
    Column("stop_reason", Text),
    required("is_cancelled", Boolean),
    Column("holdup", Text),
    Column("last_failure", Text),
    Column("due_at", UtcTime, index=True),
    required("has_changed_parts", Boolean),
    required("may_be_off", Boolean),
    required("checks", JsonOf(list[TrialCheck])),
    required("times", Json),
    required("warnings", Json),
    Column("baseline", Json),
    Column("task", JsonOf(HostTask)),
    Column("answer", JsonOf(HostAnswer)),
    required("created_by", Text),
    required("created_at", UtcTime),
    Column("ended_at", UtcTime),
)
