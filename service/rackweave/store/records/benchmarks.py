"""Records of benchmarks and baselines. A benchmark is a job that runs one of our workloads."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from pydantic import BaseModel, Field

from rackweave.domain.benchmarks.baselines import Standing
from rackweave.domain.benchmarks.benchmarks import RunContext
from rackweave.domain.benchmarks.results import Measurement, SampledProgress
from rackweave.domain.benchmarks.workloads import DataSource
from rackweave.domain.common.values import Line, Rate
from rackweave.store.records.base import Record
from rackweave.store.records.jobs import JobRecord


@dataclass(kw_only=True, eq=False)
class BenchmarkRecord(Record):
    id: str
    """The same id as the benchmark's job."""
    parameters: Mapping[str, Any]
    """The workload, and only those parameters that the request set."""
    progress: SampledProgress | None = None
    context: RunContext | None = None
    """What the benchmark ran on. None until it starts."""
    measurement: Measurement | None = None
    standing: Standing | None = None
    """How the run compared with the baseline that its shape had when it ended."""
    samples_purged_at: datetime | None = None

    # Loaded with the benchmark, but not saved with it.
    is_baseline: bool = False
    job: JobRecord = field(init=False)

    @property
    def data(self) -> DataSource:
        return DataSource.in_parameters(self.parameters)


@dataclass(kw_only=True, eq=False)
class BaselineRecord(Record):
    benchmark_id: str
    project_id: str
    shape_digest: str
    tolerance: float
    created_by: str
    created_at: datetime


class SingleGpuRun(BaseModel):
    """The parts of a measurement that an estimate can start from."""

    id: str
    rate: Rate
    gpu: Line
    batch_size: int = Field(gt=0, lt=2**31)
    data: str | None

    @property
    def is_synthetic(self) -> bool:
        return self.data == "synthetic"
