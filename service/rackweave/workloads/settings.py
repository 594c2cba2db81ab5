"""What a run was asked to do, with the defaults filled in to suit the hardware."""

from dataclasses import asdict, dataclass, field, fields
from importlib.util import find_spec
from typing import Any, Literal

from rackweave.workloads.job_folder import WorkloadError

# The first steps compile and record the fast path.
_MIN_FAST_WARMUP = 4
SEQUENCE_TOKENS = {"full": 2048, "small": 64}
"""The length of the language model's sequences, for each preset."""


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The settings of a run with several processes. Every node must arrive at the same ones."""

    workload: str
    preset: str
    device: str
    processes: int
    nodes: int
    backend: str
    one_machine: bool = False
    """True for simulated nodes whose agents all run on this machine."""

    @property
    def ranks(self) -> int:
        return self.nodes * self.processes

    @property
    def processes_here(self) -> int:
        return self.ranks if self.one_machine else self.processes

    def as_dict(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if value is not None}


@dataclass(frozen=True, kw_only=True)
class AllreduceSettings(Settings):
    largest_mib: int


@dataclass(frozen=True, kw_only=True)
class TrainingSettings(Settings):
    model_size: str | None = None
    """The language model's, at the `full` preset."""
    precision: str
    fast: bool
    batch_size: int | Literal["max"]
    batch_searched: bool = False
    batch_may_grow: bool | None = None
    """Set until `batch_growth` has measured how much room the fast path leaves."""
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
    decode_on: str | None = None
    """`cpu` or `gpu`, if the run reads images."""

    @property
    def batch(self) -> int:
        assert isinstance(self.batch_size, int), "the search for the largest comes first"
        return self.batch_size

    @property
    def validates(self) -> bool:
        return self.mode == "time_to_loss"


def restore(stored: dict[str, Any]) -> Settings:
    return (AllreduceSettings if stored["workload"] == "allreduce" else TrainingSettings)(**stored)


# Batch size, timed steps, warm-up steps, learning rate. A full batch fits a 16 GB GPU, or for
# `llm` one of 40 GB.
_DEFAULTS = {
    ("resnet50", "full"): (128, 100, 10, 0.05),
    ("resnet50", "small"): (32, 60, 5, 0.05),
    ("vgg19", "full"): (64, 100, 10, 0.005),
    ("vgg19", "small"): (32, 60, 5, 0.01),
    ("transformer", "full"): (4096, 100, 10, 5e-4),
    ("transformer", "small"): (512, 80, 5, 5e-3),
    ("llm", "full"): (8192, 100, 5, 3e-4),
    ("llm", "small"): (512, 80, 5, 1e-2),
}
# For time_to_loss: maximum steps, steps between validations, learning-rate warm-up steps.
_TIME_TO_LOSS_DEFAULTS = {"full": (100_000, 200, 1000), "small": (5000, 50, 100)}
_DEFAULT_PATIENCE = 5


def resolve_settings(spec: dict[str, Any], visible_gpus: int) -> tuple[Settings, list[str]]:
    """Fill in the defaults. Returns the settings, and notes on any that may surprise the user."""
    notes: list[str] = []
    device, processes = _placement(spec, visible_gpus, notes)
    on_gpus = device == "cuda"
    if spec.get("backend") == "nccl" and not on_gpus:
        raise WorkloadError("backend: nccl needs GPUs, and this run has none; use gloo")
    preset = spec.get("preset", "full" if on_gpus or "model_size" in spec else "small")
    chosen = {"device": device, "processes": processes, "preset": preset}
    chosen["one_machine"] = _on_one_machine(spec)
    defaults: dict[str, Any] = {"backend": "nccl" if on_gpus else "gloo", "nodes": 1}
    kind: type[Settings]
    if spec["workload"] == "allreduce":
        kind = AllreduceSettings
        defaults["largest_mib"] = 1024 if preset == "full" else 16
    else:
        kind = TrainingSettings
        defaults |= _training_defaults(spec, preset, on_gpus)
        chosen |= _training_choices(spec, defaults | spec, on_gpus, notes)
        if spec["workload"] == "llm":
            chosen |= _llm_choices(defaults | spec | chosen, notes)
        if spec.get("data", {}).keys() & {"images", "shards"}:
            chosen["decode_on"] = _decode_on(spec.get("decode_on"), on_gpus, notes)
    given = {f.name: spec[f.name] for f in fields(kind) if f.name in spec}
    return kind(**(defaults | given | chosen)), notes


def _on_one_machine(spec: dict[str, Any]) -> bool:
    return bool(spec["simulated"] and spec.get("nodes", 1) > 1 and spec.get("interface") == "lo")


def _placement(spec: dict[str, Any], visible_gpus: int, notes: list[str]) -> tuple[str, int]:
    node_gpus = spec["node_gpus"]
    if visible_gpus < node_gpus and not spec["simulated"]:
        raise WorkloadError(
            f"the node has {node_gpus} GPUs but PyTorch sees {visible_gpus}; "
            "check the NVIDIA driver, and that PyTorch is a CUDA build"
        )
    gpus = min(node_gpus, visible_gpus)
    fewest = 2 if spec["workload"] == "allreduce" and spec.get("nodes", 1) == 1 else 1
    processes = spec.get("processes", max(gpus, fewest))
    if processes < fewest or (gpus == 1 < fewest and not spec["simulated"]):
        raise WorkloadError("allreduce needs two GPUs, processes or nodes at least")
    if gpus and processes > gpus:
        if not spec["simulated"]:
            raise WorkloadError(f"processes: {processes} is more than the {gpus} GPUs at hand")
        notes.append(f"ran on CPUs: the machine has {gpus} real GPU(s) for {processes} processes")
        gpus = 0
    if gpus and _on_one_machine(spec) and spec.get("backend") != "gloo":
        notes.append("ran on CPUs: the nodes share one machine's GPUs, which only gloo allows")
        gpus = 0
    return "cuda" if gpus else "cpu", processes


def _training_defaults(spec: dict[str, Any], preset: str, on_gpus: bool) -> dict[str, Any]:
    names = ("batch_size", "steps", "warmup_steps", "learning_rate")
    defaults: dict[str, Any] = dict(zip(names, _DEFAULTS[spec["workload"], preset], strict=True))
    defaults |= {"precision": "amp" if on_gpus else "fp32", "fast": on_gpus}
    rate_warmup = spec.get("steps", defaults["steps"]) // 4
    if spec.get("mode") == "time_to_loss":
        steps, every, rate_warmup = _TIME_TO_LOSS_DEFAULTS[preset]
        defaults |= {"steps": steps, "validate_every": every, "patience": _DEFAULT_PATIENCE}
    return defaults | {"learning_rate_warmup": max(rate_warmup, 1)}


def _training_choices(
    spec: dict[str, Any], asked: dict[str, Any], on_gpus: bool, notes: list[str]
) -> dict[str, Any]:
    if spec.get("strategy") == "parameter_server_gpu" and not on_gpus:
        if not spec["simulated"]:
            raise WorkloadError("strategy: this node has no GPU to keep a parameter server on")
        notes.append("the parameter server ran on the CPU, as the workers did")
    if asked["fast"] and asked["warmup_steps"] < _MIN_FAST_WARMUP:
        notes.append(f"warmup_steps was raised to {_MIN_FAST_WARMUP}, which compiling takes")
        return {"warmup_steps": _MIN_FAST_WARMUP}
    return {}


def _decode_on(asked: str | None, on_gpus: bool, notes: list[str]) -> str:
    """Choose the GPU unless the user chose the CPUs, and note why if it cannot be had."""
    if asked == "cpu" or (asked is None and not on_gpus):
        return "cpu"
    if not on_gpus:
        notes.append("decoded on the CPUs, since the run has no GPU")
    elif not (find_spec("nvidia") and find_spec("nvidia.nvimgcodec")):
        notes.append("decoded on the CPUs, since this host lacks Rackweave's `gpu-decode` extra")
    else:
        return "gpu"
    return "cpu"


def _llm_choices(asked: dict[str, Any], notes: list[str]) -> dict[str, Any]:
    size = asked.get("model_size", "1b") if asked["preset"] == "full" else None
    worth_sharding = size in ("3b", "8b") and asked["nodes"] * asked["processes"] > 1
    strategy = asked.get("strategy", "sharded" if worth_sharding else "replicated")
    batch, length = asked["batch_size"], SEQUENCE_TOKENS[asked["preset"]]
    if batch == "max":
        if strategy == "sharded":
            raise WorkloadError(
                'batch_size "max" tries one GPU alone, so it cannot size a sharded run; '
                f"give a multiple of {length:,}"
            )
    elif batch < length:
        raise WorkloadError(f"batch_size counts tokens, and one sequence has {length:,}")
    elif batch % length:
        batch -= batch % length
        notes.append(f"batch_size was lowered to {batch:,}, for whole sequences of {length:,}")
    return {"model_size": size, "strategy": strategy, "batch_size": batch}
