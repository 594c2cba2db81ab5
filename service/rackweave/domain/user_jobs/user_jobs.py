"""What a user asks to have run, and what they see of it."""

import re
from datetime import datetime
from typing import Annotated, Self

from pydantic import BeforeValidator, Field, model_validator

from rackweave.domain.benchmarks.results import Progress
from rackweave.domain.common.durations import SecondsOrZero
from rackweave.domain.common.pages import Page
from rackweave.domain.common.values import Flag, Input, Name, Owner, Reference, View, whole
from rackweave.domain.compositions.shapes import MOST_NODES, DeviceRequests, ShapeSpec
from rackweave.domain.errors import FieldProblem
from rackweave.domain.identity.projects import Priority
from rackweave.domain.jobs import Cause, Timeout
from rackweave.domain.reservations.moments import Moment
from rackweave.domain.states import JobState, UserJobState
from rackweave.domain.user_jobs.agents import (
    Digest,
    Image,
    JobMeasurement,
    OutputFile,
    RelativePath,
)
from rackweave.domain.volumes.volumes import VolumeRequest

_NAME, _LONGEST_NAME = r"^[A-Za-z_][A-Za-z0-9_]*$", 128


def is_variable_name(text: str) -> bool:
    return len(text) <= _LONGEST_NAME and re.fullmatch(_NAME, text) is not None


def _check_names(variables: object) -> object:
    """Pydantic's own error would repeat a bad name, which may be a secret in the wrong place."""
    for number, name in enumerate(variables if isinstance(variables, dict) else (), start=1):
        if not is_variable_name(str(name)):
            raise ValueError(
                f"name {number} must be up to {_LONGEST_NAME} letters, digits and underscores, "
                "and not start with a digit"
            )
    return variables


VariableName = Annotated[str, Field(pattern=_NAME, max_length=_LONGEST_NAME)]
# Linux starts no process with an argument or a variable of over 128 KiB.
_ProcessText = Annotated[str, Field(max_length=32_000)]
VariableValues = Annotated[
    dict[VariableName, _ProcessText], Field(max_length=128), BeforeValidator(_check_names)
]


class Prediction(Input):
    """What advice estimated for a job. It is only shown, beside what is measured."""

    rate: float = Field(ge=1e-9, le=1e18, strict=True)
    unit: str = Field(max_length=64)
    seconds: float = Field(gt=0, le=1e9, strict=True)


class Script(Input):
    """A script of the working folder, with its arguments and its packages."""

    script: RelativePath = Field(description="Its path in the working folder.")
    arguments: list[_ProcessText] = Field(
        default_factory=list, max_length=1024, description="Passed to the script."
    )
    requirements: RelativePath | None = Field(
        default=None, description="A requirements file or a pyproject.toml, to install first."
    )
    image: Image | None = Field(
        default=None,
        description="An Apptainer image to run it in: a `docker://` or `oras://` reference, or the "
        "path of a .sif file in a data root or below `$RACKWEAVE_VOLUMES`.",
    )

    @model_validator(mode="after")
    def _has_one_environment(self) -> Self:
        if self.image and self.requirements:
            raise FieldProblem("cannot be installed into an image; give only one", "requirements")
        return self


class LimitedScript(Script):
    """A script, and how often and how long it may run."""

    restarts: Annotated[int, whole(0, 20)] = Field(
        default=3, description="How often it may start again after a device or an agent is lost."
    )
    timeout_seconds: Timeout | None = Field(
        default=None, description="For each attempt. Default: 30 days."
    )


class Program(LimitedScript):
    """All that a job stores about its script."""

    predicted: Prediction | None = Field(default=None, description="From `POST /v1/advice`.")


class Resources(ShapeSpec):
    """The nodes to compose for a job. Each field is as in a request for a composition."""

    profile: Reference | None = Field(default=None, description="Gives `devices`.")
    devices: DeviceRequests = Field(default_factory=list)
    node_count: Annotated[int, whole(1, MOST_NODES)] = Field(
        default=1, description="How many nodes, all alike."
    )
    host: Reference | None = Field(default=None, description="Default: any that allows jobs.")
    fabric: Reference | None = Field(default=None, description="Default: any fabric.")
    allow_power_cycle: Flag = False
    lease_seconds: SecondsOrZero | None = Field(
        default=None, description="Default: the project's longest lease, or else none."
    )
    priority: Priority | None = Field(default=None, description="The higher goes first.")
    volumes: Annotated[list[VolumeRequest], Field(max_length=32)] | None = Field(
        default=None, description="To mount on every node."
    )


class WithVariables(Input):
    """The environment variables of a request. Their values never reach the database."""

    env: VariableValues = Field(
        default_factory=dict, repr=False, description="Only their names are ever shown."
    )
    secrets: VariableValues = Field(
        default_factory=dict, repr=False, description="Like `env`, and also masked in the log."
    )

    @model_validator(mode="after")
    def _names_each_once(self) -> Self:
        for name in self.env.keys() & self.secrets.keys():
            raise FieldProblem("is in env too", "secrets", name)
        return self

    def variable_names(self) -> list[str]:
        return sorted({*self.env, *self.secrets})


class JobSpec(WithVariables, Resources, Program):
    """A script to run: on nodes that are composed for it, or on a `composition` that exists."""

    name: Name | None = Field(default=None, description="Need not be unique. Default: `job`.")
    project: Reference | None = Field(
        default=None, description="Default: the caller's only project, or `default` for an admin."
    )
    code: Digest = Field(description="The digest of an upload of the same project.")
    composition: Reference | None = Field(
        default=None, description="Run on this one, and leave it composed."
    )
    starts_at: Moment | None = Field(default=None, description="Reserve its nodes from this time.")
    resume: Reference | None = Field(
        default=None, description="An ended job of the project, whose outputs it starts with."
    )

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if self.composition is None and not self.devices and self.profile is None:
            raise FieldProblem("required, unless a profile or a composition is named", "devices")
        if self.node_count > 1 and self.host is not None:
            raise FieldProblem("names one host, so node_count must be 1", "host")
        given = self.model_dump(
            include={*Resources.model_fields, "starts_at"}, exclude_defaults=True
        )
        if self.composition is not None and given:
            raise FieldProblem("cannot be combined with a composition that exists", min(given))
        return self


class JobAttempt(View):
    """One start of a job's script."""

    number: int
    state: JobState
    reason: str | None
    cause: Cause | None
    exit_status: int | None
    hosts: list[str]
    started_at: datetime
    ended_at: datetime | None


class Job(View):
    """A user's script, and how far it has come."""

    id: str
    name: str
    project: str
    state: UserJobState
    reason: str | None = Field(description="What it is waiting for, or how it ended.")
    cause: Cause | None = Field(description="Why it failed.")
    exit_status: int | None = Field(description="The script's, if it ended by itself.")
    script: str
    arguments: list[str]
    requirements: str | None
    image: str | None = None
    code: str
    variables: list[str] = Field(description="The names in `env` and `secrets`.")
    restarts: int = Field(description="How often it may start again.")
    restarts_used: int
    composition: str | None
    composition_id: str | None
    sweep_id: str | None = Field(default=None, description="The sweep that it is a point of.")
    attempts: list[JobAttempt]
    progress: Progress | None = Field(description="Of the latest attempt.")
    measurement: JobMeasurement | None = Field(description="Of the latest attempt, on all nodes.")
    predicted: Prediction | None = Field(default=None, description="If it took advice.")
    simulated_fabric: bool = Field(description="If true, no figure is one of the node's devices.")
    output_files: int
    output_bytes: int
    outputs_deleted_at: datetime | None
    owner: Owner = None
    created_by: str
    created_at: datetime
    ended_at: datetime | None

    @property
    def settled(self) -> bool:
        return self.state.settled


class JobPage(Page[Job]):
    """A page of jobs. Their measurements have no `curve`."""


class OutputFilePage(Page[OutputFile]):
    """A page of the files in a job's output folder."""
