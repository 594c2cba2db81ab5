"""What each kind of job does at each stage. Each kind has a module `hooks` with these functions."""

from typing import Protocol

from rackweave.control.benchmarks import hooks as benchmarks
from rackweave.control.jobs.starting import Obstacle
from rackweave.control.user_jobs import hooks as user_jobs
from rackweave.domain.hosts.agents import Report
from rackweave.domain.jobs import JobKind
from rackweave.store.records.compositions import CompositionRecord
from rackweave.store.records.jobs import JobRecord
from rackweave.store.transaction import Tx


class Hooks(Protocol):
    def waits_for(self, tx: Tx, job: JobRecord, composition: CompositionRecord) -> str | None:
        """What a queued job must wait for, apart from its nodes and their agents."""

    def prepare(self, tx: Tx, job: JobRecord, composition: CompositionRecord) -> Obstacle | None:
        """Record what the job will run on, just before it starts."""

    def record_report(self, tx: Tx, job: JobRecord, host_id: str, report: Report) -> None:
        """Store the progress and the measurements in one node's report."""

    def has_result(self, tx: Tx, job: JobRecord) -> bool:
        """Whether the job has done all that it was to do."""

    def succeeded(self, tx: Tx, job: JobRecord) -> None:
        """Do what follows from a result."""


def hooks_of(job: JobRecord) -> Hooks:
    if job.kind is JobKind.USER:
        return user_jobs
    return benchmarks
