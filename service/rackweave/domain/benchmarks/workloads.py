"""The catalogue of workloads, with their typed parameters."""

from collections.abc import Mapping, Sequence
from enum import StrEnum
from pathlib import PurePosixPath
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    Field,
    ValidationError,
    ValidatorFunctionWrapHandler,
    WrapValidator,
    model_validator,
)

from rackweave.domain.benchmarks.training import Precision, Strategy, needs_llm
from rackweave.domain.checks.checks import BurnInSeconds
from rackweave.domain.common.values import Flag, Input, Reference, whole
from rackweave.domain.errors import FieldProblem

_LARGEST_BATCH = 1_000_000
MOST_PROCESSES = 64


class Workload(StrEnum):
    RESNET50 = "resnet50"
    VGG19 = "vgg19"
    TRANSFORMER = "transformer"
    LLM = "llm"
    ALLREDUCE = "allreduce"
    STORAGE = "storage"
    CHECK = "check"


class Preset(StrEnum):
    FULL = "full"
    SMALL = "small"


class ModelSize(StrEnum):
    BILLION_1 = "1b"
    BILLION_3 = "3b"
    BILLION_8 = "8b"


class Mode(StrEnum):
    THROUGHPUT = "throughput"
    TIME_TO_LOSS = "time_to_loss"


class Backend(StrEnum):
    NCCL = "nccl"
    GLOO = "gloo"


class Staging(StrEnum):
    IN_PLACE = "in_place"
    STAGED = "staged"


class Decoder(StrEnum):
    CPU = "cpu"
    GPU = "gpu"


_ON_A_HOST = "must be an absolute path on the host, with no '..'"
_IN_A_VOLUME = "must be a path from the top of the volume, such as train or '.', with no '..'"


def _is_path(text: str, absolute: bool) -> bool:
    path = PurePosixPath(text)
    return bool(text) and path.is_absolute() == absolute and ".." not in path.parts


def _check_path(text: str) -> str:
    if not _is_path(text, absolute=True):
        raise ValueError(_ON_A_HOST)
    return text


def _check_batch(value: Any, check: ValidatorFunctionWrapHandler) -> Any:
    try:
        return check(value)
    except ValidationError:
        raise ValueError(f'must be a whole number from 2 to {_LARGEST_BATCH:,}, or "max"') from None


HostPath = Annotated[str, Field(max_length=4096), AfterValidator(_check_path)]
DataPath = Annotated[str, Field(max_length=4096)]
BatchSize = Annotated[
    Annotated[int, whole(2, _LARGEST_BATCH)] | Literal["max"], WrapValidator(_check_batch)
]
Steps = Annotated[int, whole(1, 100_000_000)]


class DataSource(Input):
    """The paths of your own data, in a volume or under your project's data roots."""

    volume: Reference | None = Field(
        default=None,
        description="An ext4 volume that the nodes have attached. The paths then start from its "
        "top, which is the folder of `images` if none is given.",
    )
    images: DataPath | None = Field(default=None, description="A folder with a folder per class.")
    shards: DataPath | None = Field(default=None, description="A folder of tar files of images.")
    source: DataPath | None = Field(default=None, description="Text, one sentence a line.")
    target: DataPath | None = Field(default=None, description="Its translation, line for line.")
    directory: DataPath | None = Field(
        default=None,
        description="For `storage`: where to make its scratch file. "
        "This one must lie under one of the agent's scratch folders, or in a writable volume.",
    )
    text: DataPath | None = Field(default=None, description="For `llm`: one file of plain text.")

    @model_validator(mode="before")
    @classmethod
    def _default_to_images(cls, given: Any) -> Any:
        if isinstance(given, dict) and [k for k, v in given.items() if v is not None] == ["volume"]:
            return given | {"images": "."}
        return given

    @model_validator(mode="after")
    def _check_paths(self) -> Self:
        for field, path in self.paths().items():
            if not _is_path(path, absolute=self.volume is None):
                raise FieldProblem(_ON_A_HOST if self.volume is None else _IN_A_VOLUME, field)
        return self

    @classmethod
    def in_parameters(cls, parameters: Mapping[str, Any]) -> Self:
        """The data that a benchmark's parameters name. For synthetic data, no field is set."""
        return cls(**parameters.get("data", {}))

    def paths(self) -> dict[str, str]:
        return self.model_dump(exclude_none=True, exclude={"volume"})

    def outside(self, roots: Sequence[str]) -> list[str]:
        """The names of the fields whose paths will be read, but are under none of these folders."""
        if self.volume is not None:
            return []
        return [
            field
            for field, path in self.paths().items()
            if field != "directory" and not any(map(PurePosixPath(path).is_relative_to, roots))
        ]


_PROCESS_PARAMETERS = {"processes", "backend"}
_DATA_PARAMETERS = {"data", "staging", "drive_as_scratch"}
IMAGE_PARAMETERS = {"cold_reads", "decode_on"}
TIME_TO_LOSS_PARAMETERS = {"target_loss", "validate_every", "patience"}
_TRAINING_PARAMETERS = {
    *("batch_size", "steps", "warmup_steps", "precision", "learning_rate", "seed", "mode"),
    *("learning_rate_warmup", "strategy", "fast", "memory_limit_gib"),
    *(_PROCESS_PARAMETERS | _DATA_PARAMETERS | TIME_TO_LOSS_PARAMETERS),
}
PARAMETERS = {
    Workload.RESNET50: _TRAINING_PARAMETERS | IMAGE_PARAMETERS,
    Workload.VGG19: _TRAINING_PARAMETERS | IMAGE_PARAMETERS,
    Workload.TRANSFORMER: _TRAINING_PARAMETERS,
    Workload.LLM: _TRAINING_PARAMETERS | {"model_size"},
    Workload.ALLREDUCE: _PROCESS_PARAMETERS | {"largest_mib"},
    Workload.STORAGE: _DATA_PARAMETERS | {"file_mib", "seconds"},
    Workload.CHECK: {"burn_in_seconds"},
}
"""The parameters that each workload takes, in addition to `preset`."""

_IMAGES = [["images"], ["shards"]]
DATA_FORMS = {
    Workload.RESNET50: _IMAGES,
    Workload.VGG19: _IMAGES,
    Workload.TRANSFORMER: [["source", "target"]],
    Workload.LLM: [["text"]],
    Workload.STORAGE: [*_IMAGES, ["directory"]],
}
"""For each workload, the combinations of `DataSource` paths that it accepts."""


def check_choices(workload: str, precision: Precision | None, strategy: Strategy | None) -> None:
    """Refuse a precision or a strategy that the workload does not have."""
    for field, choice in (("precision", precision), ("strategy", strategy)):
        if problem := needs_llm(workload, choice):
            raise FieldProblem(problem, field)


class JobTemplate(Input):
    """A job's workload and parameters, all of them optional."""

    workload: Workload | None = None
    preset: Preset | None = Field(
        default=None, description="Default: `full` on a GPU, `small` on a CPU."
    )
    model_size: ModelSize | None = Field(
        default=None, description="For `llm` at the `full` preset: its parameters. Default: `1b`."
    )
    batch_size: BatchSize | None = Field(
        default=None,
        description='For each GPU: images, or target tokens. "max" finds the largest that fits.',
    )
    steps: Steps | None = Field(
        default=None, description="Timed steps, after the warm-up. In `time_to_loss`: the limit."
    )
    warmup_steps: Annotated[int, whole(0, 100_000)] | None = Field(
        default=None, description="Steps that train but are not timed."
    )
    precision: Precision | None = Field(
        default=None, description="Default: `amp` on a GPU, `fp32` on a CPU. `fp8` is for `llm`."
    )
    fast: Flag | None = Field(
        default=None, description="Compile the model, where that works. Default: on a GPU."
    )
    learning_rate: Annotated[float, Field(gt=0, le=100, strict=True)] | None = Field(
        default=None, description="The peak learning rate."
    )
    learning_rate_warmup: Steps | None = Field(
        default=None, description="Steps over which the learning rate rises, before it falls."
    )
    seed: Annotated[int, whole(0, 2**31 - 1)] | None = None
    memory_limit_gib: Annotated[float, Field(ge=0.01, le=1e5, strict=True)] | None = Field(
        default=None, description="For each process, as if its GPU were that small."
    )

    mode: Mode | None = Field(default=None, description="Default: `throughput`.")
    target_loss: Annotated[float, Field(gt=0, le=1000, strict=True)] | None = Field(
        default=None, description="The validation loss to reach. Default: its minimum."
    )
    validate_every: Steps | None = Field(default=None, description="Steps between validations.")
    patience: Annotated[int, whole(1, 10_000)] | None = Field(
        default=None, description="Validations with no gain, after which the run ends. Default: 5."
    )

    strategy: Strategy | None = Field(
        default=None,
        description="Default: `replicated`, but `sharded` for an `llm` of over `1b` "
        "on several GPUs. Only `llm` can be sharded.",
    )
    backend: Backend | None = Field(
        default=None, description="Default: `nccl` on GPUs, `gloo` on CPUs."
    )

    data: DataSource | None = Field(default=None, description="Default: synthetic data.")
    drive_as_scratch: Flag | None = Field(
        default=None,
        description="Make the node's largest pooled drive its scratch space. "
        "A blank one is formatted; one that holds anything else is refused.",
    )
    cold_reads: Flag | None = Field(
        default=None,
        description="Read every image from storage, as if the data were too large to cache.",
    )
    decode_on: Decoder | None = Field(
        default=None,
        description="What decodes JPEG files. Default: `gpu` where that works, and else `cpu`.",
    )

    largest_mib: Annotated[int, whole(1, 16_384)] | None = Field(
        default=None, description="For `allreduce`: the largest message."
    )
    file_mib: Annotated[int, whole(8, 2**24)] | None = Field(
        default=None, description="For `storage`: the size of its scratch file."
    )
    seconds: Annotated[float, Field(ge=0.1, le=3600, strict=True)] | None = Field(
        default=None, description="For `storage`: how long to read in each pattern."
    )
    burn_in_seconds: BurnInSeconds | None = Field(
        default=None, description="For `check`: how long to keep the GPUs under load afterwards."
    )


class WorkloadSpec(JobTemplate):
    """A workload and its parameters. The host fills in those left out, to suit its hardware."""

    workload: Workload
    processes: Annotated[int, whole(1, MOST_PROCESSES)] | None = Field(
        default=None, description="On each node. Default: one for each GPU, or one on a CPU."
    )
    staging: Staging | None = Field(
        default=None, description="`staged` copies the data to the node's scratch space first."
    )

    def parameters(self) -> dict[str, Any]:
        """The workload and the parameters that are set, as they are stored and sent to agents."""
        return self.model_dump(
            mode="json", include=set(WorkloadSpec.model_fields), exclude_none=True
        )

    @model_validator(mode="after")
    def _check_parameters(self) -> Self:
        given = self.parameters().keys() - {"workload", "preset"}
        for name in sorted(given - PARAMETERS[self.workload]):
            raise FieldProblem(f"{self.workload} has no such parameter", name)
        check_choices(self.workload, self.precision, self.strategy)
        if self.model_size and self.preset is Preset.SMALL:
            raise FieldProblem("needs the preset `full`", "model_size")
        if self.mode is not Mode.TIME_TO_LOSS:
            for name in sorted(given & TIME_TO_LOSS_PARAMETERS):
                raise FieldProblem("needs the mode `time_to_loss`", name)
        paths = list(self.data.paths()) if self.data else None
        if paths is not None and paths not in (forms := DATA_FORMS[self.workload]):
            listed = ", or ".join(" and ".join(form) for form in forms)
            raise FieldProblem(f"{self.workload} takes {listed}", "data")
        if paths in (None, ["directory"]):
            if self.staging is Staging.STAGED:
                raise FieldProblem("there is no data to stage", "staging")
            if self.cold_reads:
                raise FieldProblem("there is no data to read", "cold_reads")
            if self.decode_on:
                raise FieldProblem("there are no images to decode", "decode_on")
        elif self.file_mib is not None:
            raise FieldProblem("no scratch file is made when a data set is read", "file_mib")
        if self.drive_as_scratch and not self.needs_scratch:
            raise FieldProblem("is for staged data, or for a scratch file", "drive_as_scratch")
        return self

    @property
    def needs_scratch(self) -> bool:
        own_file = self.workload is Workload.STORAGE and self.data is None
        return own_file or self.staging is Staging.STAGED
