"""A training job and the hardware for it, and the throughput that is predicted for them."""

from enum import StrEnum
from typing import Annotated, Self

from pydantic import Field, model_validator

from rackweave.domain.benchmarks.training import Basis, Bottleneck, Precision, Strategy
from rackweave.domain.benchmarks.workloads import ModelSize, check_choices
from rackweave.domain.common.values import Flag, Input, Line, Rate, Reference, View, whole
from rackweave.domain.errors import FieldProblem
from rackweave.domain.inventory.inventory import BlockingFactor, NetworkKind

MOST_GPUS = 1_000_000
LARGEST_BATCH = 1_000_000

Count = Annotated[int, whole(1, MOST_GPUS)]


class TrainingWorkload(StrEnum):
    RESNET50 = "resnet50"
    VGG19 = "vgg19"
    TRANSFORMER = "transformer"
    LLM = "llm"


def check_model_size(workload: TrainingWorkload, size: ModelSize | None) -> None:
    if size and workload is not TrainingWorkload.LLM:
        raise FieldProblem("is only for the workload llm", "model_size")


class RateOrigin(StrEnum):
    GIVEN = "given"
    BENCHMARK = "benchmark"


class Training(Input):
    """The model and the training settings to estimate."""

    workload: TrainingWorkload
    batch_size: Annotated[int, whole(1, LARGEST_BATCH)] = Field(
        description="For each GPU: images, or target tokens."
    )
    precision: Precision = Field(
        default=Precision.AMP, description="Which measured runs to start from."
    )
    strategy: Strategy = Field(
        default=Strategy.REPLICATED, description="How the GPUs share their gradients."
    )
    single_gpu_rate: Rate | None = Field(
        default=None, description="Images or tokens a second on one GPU. Default: a measured run's."
    )
    gpu_model: Line | None = Field(
        default=None, description="Whose measured runs to start from, such as `H200`."
    )
    sample_bytes: Annotated[int, whole(1, 10**9)] | None = Field(
        default=None, description="Read from storage for each image or token."
    )
    model_size: ModelSize | None = Field(default=None, description="For `llm`. Default: `1b`.")

    @model_validator(mode="after")
    def _suits_the_workload(self) -> Self:
        check_choices(self.workload, self.precision, self.strategy)
        check_model_size(self.workload, self.model_size)
        return self


class LayoutSpec(Input):
    """The known properties of the hardware. Link rates are for one direction."""

    gpu_link_gbytes_per_s: Rate | None = Field(
        default=None, description="One GPU's link to the others, one way."
    )
    nvlink: Flag | None = Field(
        default=None, description="Whether that link is NVLink, which passes by PCIe and sockets."
    )
    p2p: Flag | None = Field(
        default=None, description="Whether GPUs reach each other without host memory."
    )
    gpus_per_chassis: Count | None = Field(
        default=None, description="The most of a node's GPUs in one expansion chassis."
    )
    uplink_gbytes_per_s: Rate | None = Field(default=None, description="Out of one chassis.")
    gpus_per_socket: Count | None = Field(
        default=None, description="The most of a node's GPUs under one CPU socket."
    )
    host_link_gbytes_per_s: Rate | None = Field(
        default=None, description="Between one CPU socket and all the GPUs under it."
    )
    network_gbits_per_s: Rate | None = Field(
        default=None, description="One node's link to the others."
    )
    network_kind: NetworkKind | None = Field(
        default=None, description="`rdma` for InfiniBand, Omni-Path and RoCE."
    )
    nodes_per_edge_switch: Count | None = Field(
        default=None, description="The most of the nodes under one network switch."
    )
    blocking_factor: BlockingFactor | None = Field(
        default=None, description="8 if the edge switches' uplinks are oversubscribed 8:1."
    )
    storage_gbytes_per_s: Rate | None = Field(
        default=None, description="How fast one node reads the training data."
    )
    shared_storage_gbytes_per_s: Rate | None = Field(
        default=None, description="How fast all nodes together read it from shared storage."
    )
    decode_rate: Rate | None = Field(
        default=None, description="Images or tokens a second that one node's CPUs prepare."
    )


class TrainingSpec(LayoutSpec, Training):
    """Training to estimate on known nodes. A hardware field overrides the stored topology."""


class EstimateSpec(TrainingSpec):
    """Training to estimate, on a number of `gpus` or on a `composition`."""

    gpus: Count | None = Field(default=None, description="Over all nodes.")
    nodes: Count | None = Field(default=None, description="They share the GPUs evenly. Default: 1.")
    composition: Reference | None = Field(
        default=None, description="Take the nodes, GPUs and links from this composition."
    )

    @model_validator(mode="after")
    def _has_one_shape(self) -> Self:
        if self.composition is not None:
            for field in ("gpus", "nodes"):
                if getattr(self, field) is not None:
                    raise FieldProblem("cannot be combined with a composition", field)
        elif self.gpus is None:
            raise FieldProblem("required, unless a composition is given", "gpus")
        elif self.gpus % (self.nodes or 1):
            raise FieldProblem(f"counts all nodes' GPUs, so {self.nodes} must divide it", "gpus")
        return self


class Layout(View):
    """The hardware that an estimate is for: as given, as stored, or as assumed."""

    nodes: int
    gpus_per_node: int
    gpu_link_gbytes_per_s: float
    nvlink: bool
    p2p: bool
    gpus_per_chassis: int | None = Field(description="Null where the GPUs are in their host.")
    uplink_gbytes_per_s: float | None
    gpus_per_socket: int
    host_link_gbytes_per_s: float
    network_gbits_per_s: float
    network_kind: NetworkKind
    nodes_per_edge_switch: int
    blocking_factor: float
    storage_gbytes_per_s: float | None = Field(description="Null: no limit.")
    shared_storage_gbytes_per_s: float | None = Field(description="Null: no limit.")
    decode_rate: float | None = Field(description="Null: no limit.")

    @property
    def gpus(self) -> int:
        return self.nodes * self.gpus_per_node


class SingleGpu(View):
    """The single-GPU throughput that an estimate is based on."""

    rate: float
    origin: RateOrigin
    benchmark_id: str | None = Field(default=None, description="The run that measured it.")
    gpu: str | None = Field(default=None, description="The GPU model of that run.")
    batch_size: int | None = Field(default=None, description="The batch size of that run.")


class StepTime(View):
    """Where one training step's time goes. The four parts add up to `seconds`."""

    seconds: float
    compute_seconds: float = Field(description="What one GPU alone would take.")
    straggler_seconds: float = Field(description="Waiting for the slowest GPU.")
    exchange_seconds: float = Field(description="Sharing gradients, less what compute hides.")
    input_seconds: float = Field(description="Waiting for storage or decoding.")


class StrategyRate(View):
    """What a strategy is estimated to reach on the same hardware."""

    strategy: Strategy
    rate: float


class Estimate(View):
    """Predicted training throughput. It is calculated, and nothing was run."""

    basis: Basis = Field(description="Always `estimated`.")
    rate: float = Field(description="Over all GPUs.")
    unit: str
    bottleneck: Bottleneck
    slowest_link: str | None = Field(description="The link that limits the gradient exchange.")
    scaling_efficiency: float = Field(description="`rate` over that of as many separate GPUs.")
    step: StepTime
    strategies: list[StrategyRate] = Field(description="The workload's, the fastest first.")
    single_gpu: SingleGpu
    layout: Layout
    assumptions: list[str] = Field(description="What was assumed for each unknown value.")
