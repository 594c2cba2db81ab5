"""Records of users' jobs, their attempts and their files."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple

from rackweave.domain.benchmarks.results import Progress
from rackweave.domain.jobs import Cause
from rackweave.domain.states import UserJobState
from rackweave.domain.user_jobs.agents import JobMeasurement
from rackweave.domain.user_jobs.user_jobs import Program
from rackweave.store.records.base import Record
from rackweave.store.records.jobs import JobRecord


@dataclass(kw_only=True, eq=False)
class UserJobRecord(Record):
    id: str
    name: str
    project_id: str
    program: Program
    resources: Mapping[str, Any] | None
    """The fields of `Resources` that were given. None if it runs on a composition that exists."""
    code: str
    code_file_id: str | None
    """Keeps the upload from being deleted. Cleared when the job ends."""
    variables: Sequence[str]
    """The names only. The values are never in the database."""
    state: UserJobState = UserJobState.QUEUED
    outcome: UserJobState | None = None
    """The state that will follow `stopping`."""
    reason: str | None = None
    cause: Cause | None = None
    exit_status: int | None = None
    restarts_used: int = 0
    holdup: str | None = None
    """The trouble that the job is waiting out, as shown to the user."""
    waiting_since: datetime | None = None
    next_try_at: datetime | None = None
    composition_id: str | None = None
    sweep_id: str | None = None
    """The sweep that it is a point of. Its variables are then stored under the sweep's id."""
    attempt_id: str | None = None
    """The attempt that is queued or running, or whose end has not been dealt with yet."""
    output_files: int = 0
    output_bytes: int = 0
    outputs_deleted_at: datetime | None = None
    owner_id: str | None
    owner: str | None
    created_by: str
    created_at: datetime
    ended_at: datetime | None = None

    # Read from its project and its composition.
    project: str
    composition: str | None = None

    @property
    def owns_composition(self) -> bool:
        return self.resources is not None


@dataclass(kw_only=True, eq=False)
class AttemptRecord(Record):
    """One start of a user's job. What it has in common with a benchmark is in `job`."""

    id: str
    user_job_id: str
    number: int
    device_ids: Sequence[str] = ()
    """The devices that its nodes had at its start."""
    simulated: bool = False
    p2p_off: bool = False
    nodes_done: int = 0
    exit_status: int | None = None
    progress: Progress | None = None
    measurements: Mapping[str, JobMeasurement] = field(default_factory=dict)
    """Each node's, by its rank."""
    stopping_since: datetime | None = None
    nodes_checked: bool = False
    """Whether its nodes were verified after it failed, to see if a device was the cause."""

    job: JobRecord = field(init=False)


@dataclass(kw_only=True, eq=False)
class FileRecord(Record):
    """Content that a project has stored: an upload, or a file of one or more output folders."""

    id: str
    """Also its name on disk. Content that is deleted and sent again gets another."""
    project_id: str
    digest: str
    bytes: int
    keep_until: datetime
    """Until then it is kept even if no job refers to it."""


class OutputEntry(NamedTuple):
    path: str
    file_id: str
    digest: str
    bytes: int
