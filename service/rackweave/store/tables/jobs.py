"""Jobs, their runners and their logs."""

from sqlalchemy import Boolean, Column, Index, Integer, Table, Text

from rackweave.domain.hosts.agents import Endpoint
from rackweave.domain.jobs import Cause, JobKind
from rackweave.domain.states import JobState
from rackweave.store.tables.columns import (
    EnumText,
    Id,
    Json,
    JsonOf,
    UtcTime,
    index_where,
    key,
    metadata,
    owner,
    part_of,
    refers,
    required,
)

LOG_KEPT = "ended_at IS NOT NULL AND log_purged_at IS NULL"

jobs = Table(
    "jobs",
    metadata,
    key(),
    required("kind", EnumText(JobKind)),
    Column("user_job_id", Id),
    refers("composition_id", "compositions", nullable=False, index=True),
    refers("node_id", "nodes", nullable=False, index=True),
    required("all_nodes", Boolean),
    required("hosts", Json),
    required("host_ids", Json),
    required("timeout_seconds", Integer),
    required("state", EnumText(JobState)),
    Column("reason", Text),
    required("cancelling", Boolean),
    Column("cause", EnumText(Cause)),
    required("log_lines", Integer),
    *owner(),
    required("created_by", Text),
    required("created_at", UtcTime),
    Column("started_at", UtcTime),
    Column("ended_at", UtcTime),
    Column("log_purged_at", UtcTime),
    Index(None, "state", "node_id"),
    index_where("ix_jobs_log_kept", LOG_KEPT, "ended_at"),
)

runners = Table(
    "runners",
    metadata,
    refers("node_id", "nodes", primary_key=True),  # The key, so a node runs one job at a time.
    refers("job_id", "jobs", nullable=False, index=True),
    required("rank", Integer),
    Column("agent_instance", Text),
    required("expires_at", UtcTime),
    required("log_lines", Integer),
    Column("endpoint", JsonOf(Endpoint)),
)

log_lines = Table(
    "log_lines",
    metadata,
    part_of("job_id", "jobs", primary_key=True),
    Column("number", Integer, primary_key=True, autoincrement=False),
    required("time", UtcTime),
    required("text", Text),
)
