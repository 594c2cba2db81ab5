"""The messages between a host's agent and the server."""

from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from rackweave.domain.benchmarks import HostPath, Measurement, Progress
from rackweave.domain.errors import FieldProblem
from rackweave.domain.values import Input, Line, View, whole

MOST_LOG_LINES = 20_000
MOST_LINES_IN_A_REPORT = 100
LONGEST_LOG_LINE = 2_000

Text = Annotated[str, Field(max_length=LONGEST_LOG_LINE)]


class WorkRequest(Input):
    """An idle agent asks for work."""

    instance: Line = Field(description="New each time that the agent starts.")
    version: Line
    data_roots: list[HostPath] = Field(default_factory=list, max_length=128)


class Assignment(View):
    """A benchmark for an agent to run."""

    benchmark_id: str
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


class Work(View):
    """The answer to an idle agent."""

    assignment: Assignment | None


class Report(Input):
    """News of a running benchmark. `measurement` or `error` ends it."""

    instance: Line
    first_line: Annotated[int, whole(1, 2**31 - 1)] = Field(
        default=1, description="The number of `lines[0]`, which makes a report safe to repeat."
    )
    lines: list[Text] = Field(default_factory=list, max_length=MOST_LINES_IN_A_REPORT)
    progress: Progress | None = None
    measurement: Measurement | None = None
    error: Text | None = None

    @model_validator(mode="after")
    def _ends_one_way(self) -> Self:
        if self.measurement is not None and self.error is not None:
            raise FieldProblem("cannot be combined with a measurement", "error")
        return self


class Receipt(View):
    """The answer to a report."""

    stop: bool = Field(description="The agent must end the run, and then report an error.")
