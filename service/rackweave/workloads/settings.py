"""What a run was asked to do, with the defaults filled in to suit the hardware."""

from dataclasses import asdict, dataclass, field, fields
from typing import Any, Literal

from rackweave.workloads.order import WorkloadError

# The first steps compile and record the fast path.
_LEAST_FAST_WARMUP = 4


@dataclass(frozen=True, kw_only=True)
class Settings:
    """Those of a run with several processes. Every node must arrive at the same ones."""

    workload: str
    preset: str
    device: str
    processes: int
    nodes: int
    backend: str
    one_machine: bool = False
    """Simulated nodes whose agents all run here."""

    @property
    def ranks(self) -> int:
        return self.nodes * self.processes

    @property
    def processes_here(self) -> int:
        return self.ranks if self.one_machine else self.processes

    def plain(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if value is not None}


@dataclass(frozen=True, kw_only=True)
class AllreduceSettings(Settings):
    largest_mib: int


@dataclass(frozen=True, kw_only=True)
class TrainingSettings(Settings):
    precision: str
    fast: bool
    batch_size: int | Literal["max"]
    batch_searched: bool = False
    steps: int
    warmup_steps: int
    learning_rate: float
    learning_rate_warmup: int
    mode: str = "throughput"
    target_loss: float | None = None
    validate_every: int | None = None
    patience: int | None = None
    strategy: str = "replicated"
    memory_limit_gib: float | None = None
    seed: int = 0
    data: dict[str, str] = field(default_factory=dict)
    staging: str = "in_place"
    cold_reads: bool = False

    @property
    def batch(self) -> int:
        assert isinstance(self.batch_size, int), "the search for the largest comes first"
        return self.batch_size

    @property
    def validates(self) -> bool:
        return self.mode == "time_to_loss"


def restore(stored: dict[str, Any]) -> Settings:
    return (AllreduceSettings if stored["workload"] == "allreduce" else TrainingSettings)(**stored)


# Batch size, timed steps, warm-up steps, learning rate. A full batch fits a 16 GB GPU.
_DEFAULTS = {
    ("resnet50", "full"): (128, 100, 10, 0.05),
    ("resnet50", "small"): (32, 60, 5, 0.05),
    ("vgg19", "full"): (64, 100, 10, 0.005),
    ("vgg19", "small"): (32, 60, 5, 0.01),
    ("transformer", "full"): (4096, 100, 10, 5e-4),
    ("transformer", "small"): (512, 80, 5, 5e-3),
}
# To a loss: the most steps, steps between validations, and steps of rising learning rate.
_TO_A_LOSS = {"full": (100_000, 200, 1000), "small": (5000, 50, 100)}
_PATIENCE = 5


def settle(order: dict[str, Any], visible_gpus: int) -> tuple[Settings, list[str]]:
    """The settings, and notes on where they are not what one would expect."""
    notes: list[str] = []
    device, processes = _place(order, visible_gpus, notes)
    on_gpus = device == "cuda"
    if order.get("backend") == "nccl" and not on_gpus:
        raise WorkloadError("backend: nccl needs GPUs, and this run has none; use gloo")
    preset = order.get("preset", "full" if on_gpus else "small")
    chosen = {"device": device, "processes": processes, "preset": preset}
    chosen["one_machine"] = _on_one_machine(order)
    defaults: dict[str, Any] = {"backend": "nccl" if on_gpus else "gloo", "nodes": 1}
    kind: type[Settings]
    if order["workload"] == "allreduce":
        kind = AllreduceSettings
        defaults["largest_mib"] = 1024 if preset == "full" else 16
    else:
        kind = TrainingSettings
        defaults |= _training_defaults(order, preset, on_gpus)
        chosen |= _training_choices(order, defaults | order, on_gpus, notes)
    given = {f.name: order[f.name] for f in fields(kind) if f.name in order}
    return kind(**(defaults | given | chosen)), notes


def _on_one_machine(order: dict[str, Any]) -> bool:
    return bool(order["simulated"] and order.get("nodes", 1) > 1 and order.get("interface") == "lo")


def _place(order: dict[str, Any], visible_gpus: int, notes: list[str]) -> tuple[str, int]:
    node_gpus = order["node_gpus"]
    if visible_gpus < node_gpus and not order["simulated"]:
        raise WorkloadError(
            f"the node has {node_gpus} GPUs but PyTorch sees {visible_gpus}; "
            "check the NVIDIA driver, and that PyTorch is a CUDA build"
        )
    gpus = min(node_gpus, visible_gpus)
    fewest = 2 if order["workload"] == "allreduce" and order.get("nodes", 1) == 1 else 1
    processes = order.get("processes", max(gpus, fewest))
    if processes < fewest or (gpus == 1 < fewest and not order["simulated"]):
        raise WorkloadError("allreduce needs two GPUs, processes or nodes at least")
    if gpus and processes > gpus:
        if not order["simulated"]:
            raise WorkloadError(f"processes: {processes} is more than the {gpus} GPUs at hand")
        notes.append(f"ran on CPUs: the machine has {gpus} real GPU(s) for {processes} processes")
        gpus = 0
    if gpus and _on_one_machine(order) and order.get("backend") != "gloo":
        notes.append("ran on CPUs: the nodes share one machine's GPUs, which only gloo allows")
        gpus = 0
    return "cuda" if gpus else "cpu", processes


def _training_defaults(order: dict[str, Any], preset: str, on_gpus: bool) -> dict[str, Any]:
    names = ("batch_size", "steps", "warmup_steps", "learning_rate")
    defaults: dict[str, Any] = dict(zip(names, _DEFAULTS[order["workload"], preset], strict=True))
    defaults |= {"precision": "amp" if on_gpus else "fp32", "fast": on_gpus}
    rising = order.get("steps", defaults["steps"]) // 4
    if order.get("mode") == "time_to_loss":
        steps, every, rising = _TO_A_LOSS[preset]
        defaults |= {"steps": steps, "validate_every": every, "patience": _PATIENCE}
    return defaults | {"learning_rate_warmup": max(rising, 1)}


def _training_choices(
    order: dict[str, Any], asked: dict[str, Any], on_gpus: bool, notes: list[str]
) -> dict[str, Any]:
    if order.get("strategy") == "parameter_server_gpu" and not on_gpus:
        if not order["simulated"]:
            raise WorkloadError("strategy: this node has no GPU to keep a parameter server on")
        notes.append("the parameter server ran on the CPU, as the workers did")
    if asked["fast"] and asked["warmup_steps"] < _LEAST_FAST_WARMUP:
        notes.append(f"warmup_steps was raised to {_LEAST_FAST_WARMUP}, which compiling takes")
        return {"warmup_steps": _LEAST_FAST_WARMUP}
    return {}
