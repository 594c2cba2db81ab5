"""Users' jobs, their attempts, and the index of their files. The files are in a folder."""

from sqlalchemy import BigInteger, Boolean, Column, Integer, Table, Text, UniqueConstraint

from rackweave.domain.benchmarks.results import Progress
from rackweave.domain.jobs import Cause
from rackweave.domain.states import UserJobState
from rackweave.domain.user_jobs.agents import JobMeasurement
from rackweave.domain.user_jobs.user_jobs import Program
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

OUTPUTS_KEPT = "ended_at IS NOT NULL AND outputs_deleted_at IS NULL"

job_files = Table(
    "job_files",
    metadata,
    key(),
    refers("project_id", "projects", nullable=False),
    required("digest", Text),
    required("bytes", BigInteger),
    required("keep_until", UtcTime),
    UniqueConstraint("project_id", "digest"),
)

user_jobs = Table(
    "user_jobs",
    metadata,
    key(),
    required("name", Text, index=True),
    refers("project_id", "projects", nullable=False, index=True),
    required("program", JsonOf(Program)),
    Column("resources", Json),
    required("code", Text),
    refers("code_file_id", "job_files", index=True),
    required("variables", Json),
    required("state", EnumText(UserJobState), index=True),
    Column("outcome", EnumText(UserJobState)),
    Column("reason", Text),
    Column("cause", EnumText(Cause)),
    Column("exit_status", Integer),
    required("restarts_used", Integer),
    Column("holdup", Text),
    Column("waiting_since", UtcTime),
    Column("next_try_at", UtcTime),
    refers("composition_id", "compositions", index=True),
    Column("sweep_id", Id),
    Column("attempt_id", Id),  # No foreign key, since an attempt refers to this table.
    required("output_files", Integer),
    required("output_bytes", BigInteger),
    Column("outputs_deleted_at", UtcTime),
    *owner(),
    required("created_by", Text),
    required("created_at", UtcTime),
    Column("ended_at", UtcTime),
    index_where("ix_user_jobs_outputs_kept", OUTPUTS_KEPT, "ended_at"),
)

job_attempts = Table(
    "job_attempts",
    metadata,
    refers("id", "jobs", primary_key=True),
    refers("user_job_id", "user_jobs", nullable=False, index=True),
    required("number", Integer),
    required("device_ids", Json),
    required("simulated", Boolean),
    required("p2p_off", Boolean),
    required("nodes_done", Integer),
    Column("exit_status", Integer),
    Column("progress", JsonOf(Progress)),
    required("measurements", JsonOf(dict[str, JobMeasurement])),
    Column("stopping_since", UtcTime),
    required("nodes_checked", Boolean),
)

job_outputs = Table(
    "job_outputs",
    metadata,
    part_of("user_job_id", "user_jobs", primary_key=True),
    Column("path", Text, primary_key=True),
    refers("file_id", "job_files", nullable=False, index=True),
)
