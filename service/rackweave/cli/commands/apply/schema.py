"""`schema`: the JSON Schema of each kind of file that users write."""

from enum import StrEnum
from typing import Annotated

import typer
from pydantic import BaseModel

from rackweave.cli import output
from rackweave.cli.commands.user_jobs.job_file import JobFile, SweepFile
from rackweave.documents import schemas
from rackweave.domain.apply.racks import RackSpec
from rackweave.simulator.topology import Topology


class Kind(StrEnum):
    TOPOLOGY = "topology"
    SUITE = "suite"
    RACK = "rack"
    JOB = "job"


MODELS: dict[Kind, type[BaseModel]] = {
    Kind.TOPOLOGY: Topology,
    Kind.SUITE: SweepFile,
    Kind.RACK: RackSpec,
    Kind.JOB: JobFile,
}

# Editors show these for the fields that have no description in the API.
_DESCRIPTIONS = {
    "name": "Letters, digits, '.', '_' and '-'.",
    "description": "What it is for, in one line.",
    "kind": "The kind of device.",
    "min_memory_gib": "The least memory that each may have.",
    "min_capacity_gib": "The least that each drive, or each unit of memory, may hold.",
    "devices": "What each node is to have.",
    "compositions": "The project's compositions.",
    "role": "What the group's people may do.",
    "type": "How messages are sent.",
    "count": "How many devices.",
    "volume": "A volume's name or id.",
    "access": "Whether the nodes may write to it.",
    "suite": "A bundled suite, in place of `experiments`.",
    "experiments": "Each is one question, with the points that answer it.",
    "job": "Parameters for every point.",
    "matrix": "The values to try. Every combination is a point.",
    "gpu_model": "Only GPUs of this model.",
    "allow_power_cycle": "Whether a host that cannot hot-plug may be switched off.",
    "workload": "What to run.",
    "batch_size": "For each GPU: images, or target tokens. `max` finds the largest that fits.",
    "precision": "Mixed precision, 32 bits throughout, or for llm 8-bit matrix products.",
    "strategy": "How the GPUs share their gradients.",
    "backend": "The library that carries them.",
    "seed": "For weights and data. Default: 0.",
    "published": "Figures from elsewhere, for the report to show beside yours.",
    "value": "The figure, in its `unit`.",
    "metric": "What the figure measures.",
    "hardware": "What it was measured on.",
    "source": "Where it was published.",
}


def schema(
    kind: Annotated[
        Kind,
        typer.Argument(case_sensitive=False, help="For --topology, `sweep run`, `apply` or `run`."),
    ],
) -> None:
    output.print_json(schemas.for_editors(MODELS[kind], f"Rackweave {kind} file", _DESCRIPTIONS))
