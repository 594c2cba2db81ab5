"""The tables for baselines, and for a benchmark's data beyond its row in `jobs`."""

from sqlalchemy import Column, Double, Table, Text, UniqueConstraint

from rackweave.domain.benchmarks.baselines import Standing
from rackweave.domain.benchmarks.benchmarks import RunContext
from rackweave.domain.benchmarks.results import Measurement, SampledProgress
from rackweave.store.tables.columns import (
    Json,
    JsonOf,
    UtcTime,
    index_where,
    metadata,
    part_of,
    refers,
    required,
)

benchmarks = Table(
    "benchmarks",
    metadata,
    part_of("id", "jobs", primary_key=True),
    required("parameters", Json),
    Column("progress", JsonOf(SampledProgress)),
    Column("context", JsonOf(RunContext)),
    Column("measurement", JsonOf(Measurement)),
    Column("standing", JsonOf(Standing)),
    Column("samples_purged_at", UtcTime),
    index_where("ix_benchmarks_samples_kept", "samples_purged_at IS NULL", "id"),
)

baselines = Table(
    "baselines",
    metadata,
    refers("benchmark_id", "benchmarks", primary_key=True),
    refers("project_id", "projects", nullable=False),
    required("shape_digest", Text),
    required("tolerance", Double),
    required("created_by", Text),
    required("created_at", UtcTime),
    UniqueConstraint("project_id", "shape_digest"),
)
