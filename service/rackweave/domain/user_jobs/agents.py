"""What the server and an agent send each other about a user's job.

An agent is given such a job only if its `WorkRequest` says `allows_jobs`. Each start of the job
is an *attempt*. It comes as an `Assignment` that has `user_job`, and is reported on like a
benchmark. `ID` below is the attempt's id, which is `Assignment.benchmark_id`.

    GET  /v1/agent/jobs/ID/code           the working folder, as a gzipped tar
    GET  /v1/agent/jobs/ID/variables      `Variables`
    GET  /v1/agent/jobs/ID/outputs        `Outputs`: what earlier attempts left
    GET  /v1/agent/jobs/ID/files/DIGEST   the content of one of those files
    POST /v1/agent/jobs/ID/files          a file's content, as a stream -> `StoredFile`
    POST /v1/agent/jobs/ID/outputs        `OutputChanges` -> 204

They answer only while the host's part of the attempt lasts, and 404 after that. So the agent sends
the last outputs before its final report, and keeps reporting while it does, with `saving` set.

The agent also sends outputs while the job runs, since a lost host can send nothing. It sends the
content of each file that has changed, and then one `OutputChanges`. The server applies that whole
or not at all, so a checkpoint of several files is never half old and half new. All nodes change
the same folder on the server, and the last to write a path wins. Past a limit, both POSTs are
refused with `body_too_large`.
"""

import re
from typing import Annotated

from pydantic import AfterValidator, Field

from rackweave.domain.benchmarks.results import CurvePoint, Hardware, HostLoad, Share
from rackweave.domain.benchmarks.workloads import HostPath
from rackweave.domain.common.values import Input, Name, View, whole

MOST_CODE_BYTES = 256 * 2**20
"""The limit on a working folder, before it is compressed."""
MOST_CODE_FILES = 20_000
MOST_OUTPUT_FILES = 10_000
MOST_METRICS = 32
LONGEST_REMARK = 2000

# A reference cannot hold a password, since every reply shows it.
_IMAGE = re.compile(
    r"(docker|oras)://[A-Za-z0-9][A-Za-z0-9_./:-]*(@sha256:[0-9a-f]{64})?"
    r"|(\$RACKWEAVE_VOLUMES)?/[^\x00-\x1f\x7f-\x9f\ud800-\udfff]+\.sif"
)


def _check_path(path: str) -> str:
    if re.search(r"[\x00-\x1f\x7f-\x9f\\\ud800-\udfff]", path):
        raise ValueError("must be UTF-8, with no control characters or backslashes")
    if {"", ".", ".."} & set(path.split("/")):
        raise ValueError("must be a path inside the folder, such as `src/train.py`")
    return path


def _check_image(image: str) -> str:
    if not _IMAGE.fullmatch(image):
        raise ValueError(
            "must be a registry reference, such as docker://pytorch/pytorch:latest, or a .sif file "
            "on the node, such as /data/torch.sif or $RACKWEAVE_VOLUMES/images/torch.sif"
        )
    return image


Image = Annotated[str, Field(max_length=1024), AfterValidator(_check_image)]
RelativePath = Annotated[str, Field(min_length=1, max_length=512), AfterValidator(_check_path)]
Digest = Annotated[str, Field(pattern=r"^[0-9a-f]{64}$", description="SHA-256, in hexadecimal.")]


class VolumeGrant(View):
    """The server's confirmation that the job's composition has this volume on this host."""

    name: Name
    stand_in: HostPath | None = Field(
        default=None, description="For a simulated volume: the folder to read in its place."
    )


class AssignedUserJob(View):
    """The part of an assignment that only a user's job has."""

    job_id: str = Field(description="The same in every attempt.")
    attempt: int = Field(description="From 1.")
    code: Digest
    script: RelativePath
    arguments: list[str] = Field(default_factory=list)
    requirements: RelativePath | None = Field(
        default=None,
        description="A requirements file or a pyproject.toml, to install. Without one, "
        "the script runs with the agent's own Python and PyTorch.",
    )
    image: Image | None = Field(
        default=None,
        description="An Apptainer image to run the script in. Only an agent whose `WorkRequest` "
        "says `runs_images` is given one.",
    )
    nodes: int = 1
    node: int = 0
    p2p_off: bool = False
    volumes: list[VolumeGrant] = Field(default_factory=list, description="Mounted on this node.")
    lease_seconds_left: float | None = Field(
        default=None, description="Null without a lease. Each `Receipt` brings it up to date."
    )
    most_output_bytes: int


class Variables(View):
    """A job's environment variables. They are not in the assignment, whose reply may be stored."""

    env: dict[str, str] = Field(default_factory=dict, repr=False)
    secrets: dict[str, str] = Field(
        default_factory=dict, repr=False, description="To be masked in log lines and errors."
    )


class StoredFile(View):
    """Content that the server has received."""

    digest: Digest
    bytes: int


class OutputFile(Input):
    """A regular file in a job's output folder. Links and empty folders are not kept."""

    path: RelativePath
    digest: Digest
    bytes: Annotated[int, whole(0, 2**53)]


class Outputs(View):
    """All the files in a job's output folder."""

    files: list[OutputFile]


class OutputChanges(Input):
    """What one node has changed since it fetched or last sent the folder. Safe to repeat."""

    written: list[OutputFile] = Field(default_factory=list, max_length=MOST_OUTPUT_FILES)
    removed: list[RelativePath] = Field(default_factory=list, max_length=MOST_OUTPUT_FILES)
    abandoned: list[Digest] = Field(
        default_factory=list,
        max_length=MOST_OUTPUT_FILES,
        description="Content that was sent for a change that the node has given up.",
    )


class JobMeasurement(View):
    """What was measured of a user's job. It is stored, so every field has a default."""

    seconds: float | None = Field(default=None, description="How long the script ran.")
    rate: float | None = Field(default=None, description="As the script printed or reported it.")
    unit: str | None = Field(default=None, max_length=64)
    first_loss: float | None = None
    last_loss: float | None = None
    curve: list[CurvePoint] = Field(default_factory=list)
    metrics: dict[Annotated[str, Field(max_length=64)], float] = Field(
        default_factory=dict,
        max_length=MOST_METRICS,
        description="The last value of each other figure that the script reported.",
    )
    gpu_use: Share | None = Field(default=None, description="The mean over time and GPUs.")
    gpu_watts: float | None = Field(default=None, description="All GPUs together.")
    peak_memory_gib: float | None = Field(
        default=None, description="The most in use on one GPU or, without GPUs, in RAM."
    )
    link_mbytes_per_s: float | None = Field(
        default=None, description="Over the GPUs' PCIe links, both ways, all GPUs together."
    )
    host_load: HostLoad | None = None
    hardware: Hardware | None = None
    notes: list[str] = Field(default_factory=list)
    unsaved_outputs: str | None = Field(
        default=None, max_length=LONGEST_REMARK, description="What the last save left out, and why."
    )
