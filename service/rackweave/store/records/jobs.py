"""Records of jobs. A job is anything that runs on a composition's nodes."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from rackweave.domain.hosts.agents import Endpoint
from rackweave.domain.jobs import Cause, JobKind
from rackweave.domain.states import JobState
from rackweave.store.records.base import Record
from rackweave.store.records.compositions import CompositionRecord, NodeRecord


@dataclass(kw_only=True, eq=False)
class JobRecord(Record):
    id: str
    kind: JobKind
    user_job_id: str | None = None
    """Set if this is an attempt at a user's job."""
    composition_id: str
    node_id: str
    """The node that the job runs on or, with `all_nodes`, the first node."""
    all_nodes: bool
    hosts: Sequence[str]
    """The names of the job's hosts, by rank. These and `host_ids` outlive the composition."""
    host_ids: Sequence[str]
    timeout_seconds: int
    state: JobState = JobState.QUEUED
    reason: str | None = None
    cancelling: bool = False
    """Whether its processes have been told to stop. With a `cause`, the job will then fail."""
    cause: Cause | None = None
    log_lines: int = 0
    owner_id: str | None
    owner: str | None
    created_by: str
    created_at: datetime
    started_at: datetime | None = None
    ended_at: datetime | None = None
    log_purged_at: datetime | None = None

    # Read from its composition.
    composition: str
    project: str
    project_id: str

    @property
    def title(self) -> str:
        """How messages name it. Users know an attempt only by the job that it is of."""
        return f"{self.kind} {self.user_job_id or self.id}"

    def nodes_in(self, composition: CompositionRecord) -> list[NodeRecord]:
        """The nodes that it runs on, by rank."""
        return [node for node in composition.nodes if self.all_nodes or node.id == self.node_id]

    def running_time(self, now: datetime) -> timedelta:
        return now - (self.started_at or now)

    def should_stop(self, now: datetime) -> bool:
        return self.cancelling or self.running_time(now).total_seconds() > self.timeout_seconds

    def attribute(self, text: str, host: str) -> str:
        """Put the host's name before its message, if the job has several hosts."""
        return f"{host}: {text}" if self.all_nodes else text


@dataclass(kw_only=True, eq=False)
class RunnerRecord(Record):
    """One node's part in a running job. It is deleted when that part ends."""

    node_id: str
    job_id: str
    rank: int
    agent_instance: str | None = None
    """The agent process that has taken this part of the job. None until one has."""
    expires_at: datetime
    """When the agent counts as lost, unless it reports again."""
    log_lines: int = 0
    """How many log lines this node has sent, so that a repeated report adds no duplicates."""
    endpoint: Endpoint | None = None
    """The node's network endpoint, set once it is prepared and waiting for the other nodes."""

    # Read from its node and that node's agent.
    host_name: str
    agent_expires_at: datetime | None = None
