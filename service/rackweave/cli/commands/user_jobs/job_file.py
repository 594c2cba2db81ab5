"""The files that `rackweave run -f` and `sweep run -f` read."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from rackweave.domain.common.values import Input, Name, Reference, whole
from rackweave.domain.compositions.shapes import MOST_DEVICES_IN_A_LINE
from rackweave.domain.errors import FieldProblem
from rackweave.domain.sweeps.sweeps import SweepSettings, SweptScript
from rackweave.domain.user_jobs.user_jobs import (
    LimitedScript,
    Resources,
    VariableName,
    VariableValues,
)


class _Variables(Input):
    env: VariableValues = Field(default_factory=dict, description="Environment variables.")
    secrets: list[VariableName] = Field(
        default_factory=list, description="Names of variables to take from your environment."
    )


class ProgramInFile(_Variables, SweptScript):
    """A script of your own. The folder that holds the file is its working folder."""


class SweepFile(SweepSettings):
    """A sweep: a `suite`, your own `experiments`, or a `matrix` with a `job` or a `program`."""

    program: ProgramInFile | None = Field(
        default=None, description="Run this at every point, in place of a benchmark."
    )


class JobFile(_Variables, Resources, LimitedScript):
    """A job. The folder that holds the file is its working folder."""

    name: Name | None = Field(default=None, description="Default: the script's.")
    project: Reference | None = Field(default=None, description="If you are in several.")
    gpus: Annotated[int, whole(1, MOST_DEVICES_IN_A_LINE)] | None = Field(
        default=None, description="For each node. It is short for one line of `devices`."
    )
    composition: Reference | None = Field(
        default=None, description="Run on this one, and leave it composed."
    )
    output: str | None = Field(default=None, description="The folder to bring the outputs to.")

    @model_validator(mode="after")
    def _asks_for_gpus_once(self) -> Self:
        if self.gpus and self.devices:
            raise FieldProblem("cannot be combined with devices", "gpus")
        return self
