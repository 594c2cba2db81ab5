"""Records of sweeps and their points."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from rackweave.domain.benchmarks.workloads import DataSource
from rackweave.domain.states import PointState, SweepState
from rackweave.domain.sweeps.experiments import Experiment
from rackweave.domain.sweeps.sweeps import Coordinates, Setup, StoredProgram, SweepSize
from rackweave.store.records.base import Record


@dataclass(kw_only=True, eq=False)
class SweepRecord(Record):
    id: str
    name: str
    project_id: str
    suite: str | None
    description: str | None
    size: SweepSize
    setup: Setup
    experiments: Sequence[Experiment]
    """Copied from the suite, so that the report is unaffected if a release changes the suite."""
    program: StoredProgram | None = None
    """The script that every point runs. A sweep that has one has no experiments."""
    code_file_id: str | None = None
    """Keeps the program's upload from being deleted. Cleared when the sweep ends."""
    state: SweepState = SweepState.RUNNING
    outcome: SweepState | None = None
    """The state that will follow `releasing`."""
    reason: str | None = None
    holdup: str | None = None
    """What the sweep is waiting for, as shown to the user."""
    waiting_since: datetime | None = None
    """When the sweep began to wait for an agent."""
    composition_id: str | None = None
    release_requested: bool = False
    """Whether the sweep itself has asked to release that composition."""
    owner_id: str
    """The account on whose behalf the sweep composes nodes and runs its points."""
    owner: str | None
    created_by: str
    created_at: datetime
    ended_at: datetime | None = None

    # Read from its project.
    project: str


@dataclass(kw_only=True, eq=False)
class PointRecord(Record):
    id: str
    """Points run in the order of their ids, which keeps those of one shape together."""
    sweep_id: str
    number: int
    """A point that is repeated has a record for each run, all with the same number."""
    experiment: str
    coordinates: Coordinates
    parameters: Mapping[str, Any]
    state: PointState
    reason: str | None
    retried: bool = False
    benchmark_id: str | None = None
    job_id: str | None = None

    @property
    def title(self) -> str:
        return f"point {self.number} ({self.coordinates})"

    @property
    def data(self) -> DataSource:
        return DataSource.in_parameters(self.parameters)
