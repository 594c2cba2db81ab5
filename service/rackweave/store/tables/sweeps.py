"""Sweeps and their points."""

from sqlalchemy import Boolean, Column, Integer, Table, Text

from rackweave.domain.states import PointState, SweepState
from rackweave.domain.sweeps.experiments import Experiment
from rackweave.domain.sweeps.sweeps import Coordinates, Setup, StoredProgram, SweepSize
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

sweeps = Table(
    "sweeps",
    metadata,
    key(),
    required("name", Text, index=True),
    refers("project_id", "projects", nullable=False, index=True),
    Column("suite", Text),
    Column("description", Text),
    required("size", EnumText(SweepSize)),
    required("setup", JsonOf(Setup)),
    required("experiments", JsonOf(list[Experiment])),
    Column("program", JsonOf(StoredProgram)),
    Column("code_file_id", Id, index=True),
    required("state", EnumText(SweepState), index=True),
    Column("outcome", EnumText(SweepState)),
    Column("reason", Text),
    Column("holdup", Text),
    Column("waiting_since", UtcTime),
    refers("composition_id", "compositions", index=True),
    required("release_requested", Boolean),
    *owner(),
    required("created_by", Text),
    required("created_at", UtcTime),
    Column("ended_at", UtcTime),
    index_where("uq_sweeps_live_name", "ended_at IS NULL", "project_id", "name", unique=True),
)

sweep_points = Table(
    "sweep_points",
    metadata,
    key(),
    part_of("sweep_id", "sweeps", nullable=False, index=True),
    required("number", Integer),
    required("experiment", Text),
    required("coordinates", JsonOf(Coordinates)),
    required("parameters", Json),
    required("state", EnumText(PointState)),
    Column("reason", Text),
    required("retried", Boolean),
    refers("benchmark_id", "benchmarks"),
    Column("job_id", Id),
)
