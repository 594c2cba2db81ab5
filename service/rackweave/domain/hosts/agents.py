"""The messages between a host's agent and the server."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from ipaddress import ip_address
from pathlib import PurePosixPath
from typing import Annotated, Any, Self

from pydantic import AfterValidator, Field, model_validator

from rackweave.domain.benchmarks.results import Measurement, Progress
from rackweave.domain.benchmarks.workloads import HostPath, WorkloadSpec
from rackweave.domain.common.values import Flag, Input, Line, Name, View, whole
from rackweave.domain.compositions.shapes import MOST_NODES
from rackweave.domain.errors import FieldProblem
from rackweave.domain.identity.access import DEFAULT_PROJECT
from rackweave.domain.jobs import Cause
from rackweave.domain.user_jobs.agents import AssignedUserJob, JobMeasurement
from rackweave.domain.user_jobs.agents import VolumeGrant as VolumeGrant

MOST_LOG_LINES = 20_000
MOST_LINES_IN_A_REPORT = 100
LONGEST_LOG_LINE = 2_000
MOST_SAMPLES = 5_000
"""The most items in each list of a measurement, such as its loss curve."""

Text = Annotated[str, Field(max_length=LONGEST_LOG_LINE)]
Folders = Annotated[list[HostPath], Field(max_length=128)]


@dataclass(frozen=True)
class DataRoots:
    """The folders of a host that jobs may read: those for every project, and each project's own."""

    shared: Sequence[str] = ()
    by_project: Mapping[str, Sequence[str]] = field(default_factory=dict)

    @classmethod
    def reported(
        cls, roots: Sequence[str] | None, by_project: Mapping[str, Sequence[str]] | None
    ) -> Self:
        """Build from an agent's report. An older agent's roots are for the project `default`."""
        if by_project is None:
            return cls(by_project={DEFAULT_PROJECT: roots} if roots else {})
        return cls(roots or (), by_project)

    def of(self, project: str) -> list[str]:
        return sorted({*self.shared, *self.by_project.get(project, ())})

    def allow(self, project: str, path: str) -> bool:
        return any(map(PurePosixPath(path).is_relative_to, self.of(project)))

    def refusal(self, project: str, host: str | None = None) -> str:
        """The message for a path outside the project's data roots. It names no other project's."""
        where = f" on {host}" if host else ""
        return (
            f"not under a data root of the agent{where} for project {project} "
            f"({', '.join(self.of(project)) or 'it has none'}); the host's admin can add one with "
            f"`rackweave agent --data-root {project}=FOLDER`, or `--shared-data-root FOLDER` "
            "for every project"
        )


class WorkRequest(Input):
    """An idle agent's request for work."""

    instance: Line = Field(description="New each time that the agent starts.")
    version: Line
    data_roots: Folders = Field(
        default_factory=list,
        description="The folders that every project may read. If `project_data_roots` is null, "
        "they are for the project `default` alone.",
    )
    project_data_roots: dict[Name, Folders] | None = Field(
        default=None, max_length=1024, description="Each project's folders, by its name."
    )
    keeps_files_of: Line | None = Field(
        default=None,
        description="The composition whose staged data it holds. The server answers at once "
        "when that one has left the host.",
    )
    allows_jobs: Flag = Field(default=False, description="Whether it runs users' own jobs.")
    runs_images: Flag = Field(default=False, description="Whether it can run them in an image.")


class AssignedJob(WorkloadSpec):
    """A workload with the fields that the server adds. An agent refuses unknown fields."""

    nodes: Annotated[int, whole(1, MOST_NODES)] = 1
    node: Annotated[int, whole(0, MOST_NODES - 1)] = 0
    p2p_off: Flag = False


class Assignment(View):
    """A benchmark for an agent to run, or an attempt at a user's job."""

    benchmark_id: str
    project: str = Field(description="The project's name, by which it is given data roots.")
    project_id: str = Field(description="Selects the job's account and its compile cache.")
    job: dict[str, Any] = Field(
        description="The workload and only the parameters that the user set, so that an older "
        "agent can run every job that asks for nothing newer."
    )
    timeout_seconds: int
    gpus: int = Field(description="How many GPUs the node has.")
    gpu_uuids: list[str] | None = Field(
        default=None, description="Exactly those GPUs, if the host has verified them."
    )
    simulated: bool = Field(description="Whether those GPUs are simulated.")
    drives: list[str] = Field(
        default_factory=list,
        description="The node's pooled drives that were blank when the composition got them, as "
        "the host verified them. No other drive may be formatted.",
    )
    volume: VolumeGrant | None = None
    user_job: AssignedUserJob | None = Field(
        default=None, exclude_if=lambda job: job is None, description="With it, `job` is empty."
    )


class Work(View):
    """The answer to an idle agent."""

    assignment: Assignment | None
    composition_id: str | None = Field(default=None, description="The host's composition, if any.")


class Endpoint(Input):
    """The network address of one node of a job. Only the first node listens."""

    address: Annotated[str, Field(max_length=64), AfterValidator(lambda a: str(ip_address(a)))]
    port: Annotated[int, whole(1, 65_535)] | None = None
    key: Line | None = Field(
        default=None,
        exclude_if=lambda key: key is None,  # Older agents refuse the field.
        description="The secret that a node must prove that it has, to join.",
    )


class Report(Input):
    """An update on a running job. `measurement`, `done` or `error` ends this node's part.

    Every node of a user's job ends with `done` or `error`, and never sends `measurement`.
    """

    instance: Line
    first_line: Annotated[int, whole(1, 2**31 - 1)] = Field(
        default=1, description="The number of `lines[0]`, which makes a report safe to repeat."
    )
    lines: list[Text] = Field(default_factory=list, max_length=MOST_LINES_IN_A_REPORT)
    progress: Progress | None = None
    prepared: Endpoint | None = Field(
        default=None, description="Sent while waiting for other nodes."
    )
    measurement: Measurement | None = None
    done: Flag = Field(default=False, description="This node is done; another has the figures.")
    error: Text | None = None
    cause: Cause | None = Field(default=None, description="Null if it only stopped as it was told.")
    exit_status: Annotated[int, whole(0, 255)] | None = Field(
        default=None,
        description="Of a user's script, in the final report; 128 + N for the signal N. Null if "
        "the script never started.",
    )
    job_measurement: JobMeasurement | None = Field(
        default=None, description="Of this node's part in a user's job, so far or in the end."
    )
    saving: Flag = Field(
        default=False, description="The script has ended, and its last outputs are being sent."
    )

    @property
    def has_succeeded(self) -> bool:
        """Whether this node's part has ended without an error."""
        return self.measurement is not None or self.done

    def lines_after(self, known: int) -> list[str]:
        """The report's log lines, skipping the node's first `known` lines, already received."""
        return self.lines[max(known + 1 - self.first_line, 0) :]

    @model_validator(mode="after")
    def _ends_one_way(self) -> Self:
        if self.measurement is not None and self.error is not None:
            raise FieldProblem("cannot be combined with a measurement", "error")
        return self

    @model_validator(mode="after")
    def _check_sizes(self) -> Self:
        # The limits are not in those models, because they must read whatever has been stored.
        for part in ("measurement", "job_measurement"):
            for name, value in getattr(self, part) or ():
                if isinstance(value, list) and len(value) > MOST_SAMPLES:
                    raise FieldProblem(f"may have at most {MOST_SAMPLES:,} items", part, name)
        for name, value in self.progress or ():
            if isinstance(value, str) and len(value) > LONGEST_LOG_LINE:
                raise FieldProblem(f"may have {LONGEST_LOG_LINE:,} characters", "progress", name)
        return self


class Receipt(View):
    """The answer to a report."""

    stop: bool = Field(description="The agent must end the run, and then report an error.")
    meeting: Endpoint | None = Field(
        default=None, description="The first node's endpoint, once every node is prepared."
    )
    lease_seconds_left: float | None = Field(
        default=None,
        exclude_if=lambda left: left is None,
        description="For a user's job whose composition has a lease.",
    )
