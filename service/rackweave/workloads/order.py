"""What a run was asked to do, with the defaults filled in, and the files that it answers with."""

import json
import os
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any


class WorkloadError(Exception):
    """A run cannot go on. The message is for the user, and says what to do."""


@dataclass(frozen=True)
class Settings:
    workload: str
    preset: str
    device: str
    processes: int
    precision: str
    batch_size: int
    steps: int
    warmup_steps: int
    learning_rate: float
    seed: int = 0
    data: dict[str, str] = field(default_factory=dict)


# Batch size, timed steps, warm-up steps, learning rate. A full batch fits a 16 GB GPU.
_DEFAULTS = {
    ("resnet50", "full"): (128, 100, 10, 0.02),
    ("resnet50", "small"): (32, 60, 5, 0.02),
    ("transformer", "full"): (4096, 100, 10, 2e-4),
    ("transformer", "small"): (512, 80, 5, 3e-3),
}


def settle(order: dict[str, Any], visible_gpus: int) -> Settings:
    """Fill in what the user left open, to suit the hardware that is really there."""
    node_gpus = order["node_gpus"]
    if visible_gpus < node_gpus and not order["simulated"]:
        raise WorkloadError(
            f"the node has {node_gpus} GPUs but PyTorch sees {visible_gpus}; "
            "check the NVIDIA driver, and that PyTorch is a CUDA build"
        )
    gpus = min(node_gpus, visible_gpus)
    processes = order.get("processes", gpus or 1)
    if gpus and processes > gpus:
        raise WorkloadError(f"processes: {processes} is more than the {gpus} GPUs at hand")
    preset = order.get("preset", "full" if gpus else "small")
    names = ("batch_size", "steps", "warmup_steps", "learning_rate")
    defaults: dict[str, Any] = dict(zip(names, _DEFAULTS[order["workload"], preset], strict=True))
    defaults["precision"] = "amp" if gpus else "fp32"
    given = {name: order[name] for name in (*defaults, "seed", "data") if name in order}
    return Settings(
        workload=order["workload"],
        preset=preset,
        device="cuda" if gpus else "cpu",
        processes=processes,
        **(defaults | given),
    )


class Folder:
    def __init__(self, path: str) -> None:
        self.path = Path(path)

    def read(self, name: str) -> dict[str, Any]:
        document: dict[str, Any] = json.loads((self.path / f"{name}.json").read_text())
        return document

    def write(self, name: str, document: dict[str, Any]) -> None:
        """In one step, because the agent reads while we write."""
        draft = self.path / f"{name}.{os.getpid()}"
        draft.write_text(json.dumps(document, allow_nan=False))
        draft.replace(self.path / f"{name}.json")

    def write_settings(self, settings: Settings) -> None:
        self.write("settings", asdict(settings))

    def read_settings(self) -> Settings:
        return Settings(**self.read("settings"))

    def fail(self, message: str) -> None:
        """The first failure stands: those after it are usually other ranks losing their peer."""
        if not (self.path / "error.json").exists():
            print(f"error: {message}", flush=True)
            self.write("error", {"error": message})
