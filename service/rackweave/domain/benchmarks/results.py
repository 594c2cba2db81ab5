"""The progress and the measurements that a run reports.

These are stored, and older agents send them, so every field that is added needs a default.
"""

from typing import Annotated, Any, NamedTuple

from pydantic import Field

from rackweave.domain.benchmarks import wording
from rackweave.domain.benchmarks.training import Bottleneck
from rackweave.domain.checks.readings import Failure, GpuReading, PeerReading
from rackweave.domain.common.values import View

Share = Annotated[float, Field(ge=0, le=1)]


class Progress(View):
    """How far a run has come. In training, steps include the warm-up."""

    phase: str = Field(default="training", description="Such as `staging` or `compiling`.")
    step: int
    total_steps: int = Field(description="The steps of this phase; 0 if that is not known.")
    loss: float | None = Field(description="Null for a workload that does not train.")
    rate: float | None = Field(description="The mean rate so far; null during the warm-up.")
    unit: str


class StoredSample(NamedTuple):
    """One progress sample. A tuple keeps the JSON small, as each report rewrites all samples."""

    seconds: float
    step: int
    loss: float | None
    rate: float | None


class SampledProgress(Progress):
    """The latest progress as it is stored, with samples of the earlier progress."""

    samples: list[StoredSample] = Field(default_factory=list)


class Gpu(View):
    """A real GPU that a run used."""

    name: str
    memory_gib: float
    uuid: str | None


class Hardware(View):
    """The real hardware of a run. On a simulated fabric, it is not the composition's devices."""

    device: str = Field(description="`cuda` or `cpu`.")
    gpus: list[Gpu] = Field(description="Of all nodes. The other fields are the first node's.")
    cpu: str
    cpu_cores: int
    memory_gib: float
    hostname: str
    software: dict[str, str] = Field(description="Versions of Python, PyTorch and CUDA.")


class NetworkInterface(View):
    """The interface that a host chose for talking to the other nodes."""

    host: str
    name: str
    kind: str = Field(description="`infiniband`, `ethernet`, `loopback` or `other`.")
    gbits_per_s: float | None
    address: str


class Percentiles(View):
    """Percentiles of a set of durations."""

    p50: float
    p90: float
    p99: float
    max: float


class CurvePoint(View):
    """The loss at one moment of a run."""

    step: int
    seconds: float = Field(description="Since the end of the warm-up.")
    loss: float = Field(description="The mean training loss since the point before.")
    validation_loss: float | None


class TimeToLoss(View):
    """The best validation loss of a run, and when it came."""

    target_loss: float | None = Field(description="Null where the aim was the minimum.")
    reached: bool = Field(description="The target was met, or the loss stopped falling.")
    validation_loss: float
    step: int
    seconds: float = Field(description="Since the end of the warm-up, validation included.")


class MessageRate(View):
    """The measured speed of all-reduce for one message size."""

    bytes: int
    ms: Percentiles
    gbytes_per_s: float = Field(description="The message's size over its median time.")
    bus_gbytes_per_s: float = Field(description="What each link of a ring carried, one way.")


class PeerRate(View):
    """The transfer rate between two processes, which are numbered by node and then by GPU."""

    source: int
    target: int
    gbytes_per_s: float
    p2p: bool = Field(description="Whether the two GPUs could reach each other's memory.")


class ReadRate(View):
    """The measured speed of one read pattern, bypassing the page cache."""

    pattern: str = Field(description="`sequential` or `random`.")
    block_bytes: int
    depth: int = Field(description="How many were under way at once.")
    mbytes_per_s: float
    reads_per_s: float
    latency_us: Percentiles
    cpu_cores_used: float


class HostLoad(View):
    """The total load on the run's hosts while it was timed, including other programs' load."""

    cpu_cores_used: float
    network_in_mbytes_per_s: float | None = Field(
        default=None, description="Over every card, RDMA included. Null if some is not counted."
    )
    network_out_mbytes_per_s: float | None = None
    rdma_mbytes_per_s: float | None = Field(
        default=None, description="The part of those two that RDMA ports counted."
    )
    device_read_us: float | None = Field(
        default=None,
        description="The mean time of a read on the block device that holds the data, on the "
        "slowest host. Null if there is no such device, or it read too little to tell.",
    )


class VolumeUsed(View):
    """The volume that a run's data came from, as it was when the run started."""

    id: str
    name: str
    simulated: bool = Field(description="If true, no figure is one of NVMe-oF.")
    stand_in: str | None = Field(description="The folder that was read for a simulated one.")
    protection: str
    drives: int
    transport: str = Field(description="`tcp` or `rdma`; `rdma+tcp` if the nodes differ.")
    degraded: bool


class Straggler(View):
    """The process that the others waited for in nearly every step."""

    rank: Annotated[int, Field(ge=0)] = Field(description="Numbered by node and then by GPU.")
    slower_by: float = Field(description="0.25 means that it computed 25% longer than the others.")
    host: str | None = None
    device: str | None = Field(default=None, description="Null unless it is a real, known GPU.")


class Measurement(View):
    """What a finished run measured. A field that does not apply is null or empty."""

    rate: float = Field(description="Throughput after the warm-up, over all processes.")
    unit: str = Field(
        description="`images/s`; `tokens/s` of target text without padding; `GB/s` on the bus for "
        "the largest all-reduce; `MB/s` of sequential reads; or `TFLOP/s` of a check's GPUs."
    )
    first_loss: float | None = Field(description="The loss of the first step, before any learning.")
    last_loss: float | None = Field(description="The mean loss of the last tenth of the steps.")
    seconds: float = Field(description="How long the timed steps took.")
    settings: dict[str, Any] = Field(description="Every setting in force, defaults included.")
    dataset: dict[str, Any] = Field(description="What was read, and how much was skipped.")
    hardware: Hardware

    bottleneck: Bottleneck | None = None
    verdict: str | None = Field(default=None, description="Why that is the bottleneck.")
    step_ms: Percentiles | None = None
    data_wait_share: Share | None = Field(default=None, description="A fraction of the step time.")
    communication_share: Share | None = Field(
        default=None, description="A fraction of the step time. Overlap with computing is left out."
    )
    peak_memory_gib: float | None = Field(
        default=None, description="The most that one process held: on its GPU, or else in RAM."
    )
    model_flops_utilization: float | None = Field(
        default=None,
        description="For `llm`: `rate` times `settings.flops_per_token`, as a fraction of "
        "`peak_tflops`. Null on a CPU, and on a GPU whose peak is not known.",
    )
    peak_tflops: float | None = Field(
        default=None, description="The GPUs' dense bfloat16 peak together, whatever the precision."
    )
    gpu_use: Share | None = Field(default=None, description="The mean over time and GPUs.")
    gpu_watts: float | None = Field(default=None, description="All GPUs together.")
    cpu_cores_used: float | None = Field(default=None, description="On all nodes together.")
    host_load: HostLoad | None = None
    read_mbytes_per_s: float | None = Field(
        default=None, description="Of the image files that the timed steps trained on."
    )
    startup_seconds: float | None = Field(
        default=None, description="Building the model, compiling, and the warm-up."
    )
    curve: list[CurvePoint] = Field(default_factory=list)
    time_to_loss: TimeToLoss | None = None
    network: list[NetworkInterface] = Field(default_factory=list, description="One for each node.")
    allreduce: list[MessageRate] = Field(default_factory=list)
    peers: list[PeerRate] = Field(default_factory=list)
    reads: list[ReadRate] = Field(default_factory=list)
    straggler: Straggler | None = None
    gpu_readings: list[GpuReading] = Field(default_factory=list, description="For `check`.")
    peer_readings: list[PeerReading] = Field(default_factory=list)
    peer_error: Failure | None = Field(default=None, description="Why those are incomplete.")
    notes: list[str] = Field(default_factory=list, description="Remarks, such as on a fall-back.")

    @property
    def on_cpus(self) -> bool:
        """Whether it used CPUs for work that is meant for GPUs, which reading storage is not."""
        return not (self.hardware.gpus or self.reads)

    @property
    def caveats(self) -> list[str]:
        return wording.caveats(self.settings, self.on_cpus)
