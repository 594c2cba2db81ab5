"""What the training loop needs from a workload."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, ClassVar

import torch
from torch import Tensor, nn

from rackweave.workloads.job_folder import JobFolder, WorkloadError
from rackweave.workloads.settings import TrainingSettings


@dataclass(frozen=True)
class Batch:
    tensors: tuple[Tensor, ...]
    size: int
    """The size in the task's unit, counted on the host so that it never waits for the GPU."""


@dataclass
class LoaderStats:
    """Running totals of one rank's image loaders."""

    skipped: set[int] = field(default_factory=set)
    loaders: int = 0
    waiting_seconds: float = 0
    busy_seconds: float = 0
    read_bytes: int = 0


class Task(ABC):
    """The workload-specific part of training, for one rank: its model, optimizer and data."""

    unit: ClassVar[str]
    flops_per_sample: int | None = None
    """The arithmetic for one token or image, if the workload reports its use of the GPUs' peak."""

    def __init__(
        self, settings: TrainingSettings, folder: JobFolder, device: torch.device, rank: int
    ) -> None:
        self.settings = settings
        self.folder = folder
        self.device = device
        self.rank = rank
        self.dataset = folder.read("dataset")
        self.loader_stats = LoaderStats()

    @staticmethod
    @abstractmethod
    def batch_multiple(settings: TrainingSettings) -> int:
        """The search for the largest batch goes in multiples of this."""

    @staticmethod
    @abstractmethod
    def prepare(
        settings: TrainingSettings, spec: dict[str, Any], folder: JobFolder
    ) -> dict[str, Any]:
        """Index the user's data into `folder`, once for a node's processes, and describe it."""

    @abstractmethod
    def model(self) -> nn.Module:
        """Build the model, which takes a batch's tensors and returns their mean loss."""

    def sharded_model(self, shard: Callable[[nn.Module], None]) -> nn.Module:
        """Build the model, calling `shard` on each large part as it is made, then on the whole."""
        raise WorkloadError(f"strategy: {self.settings.workload} cannot be sharded")

    @abstractmethod
    def fast_form(self, model: nn.Module) -> nn.Module:
        """Return a module with the same weights and results, written for torch.compile."""

    def compiled(self, module: nn.Module) -> Callable[..., Tensor]:
        """Compile the fast form, which the strategy may have wrapped."""
        graphs = "reduce-overhead" if self.device.type == "cuda" else None
        return torch.compile(module, mode=graphs, dynamic=False)

    @abstractmethod
    def optimizer(self, parameters: Iterable[Tensor]) -> torch.optim.Optimizer: ...

    @abstractmethod
    def batches(self) -> Iterator[Batch]:
        """Yield training batches for ever, on the device.

        They are laid out for the `fast_form` model if `settings.fast` is set, else for `model`.
        """

    def discard_prefetched(self) -> None:  # noqa: B027
        """Discard any data that was fetched ahead."""

    @abstractmethod
    def trial_batch(self, size: int) -> Batch:
        """Make a batch for `model` that takes as much memory as any batch of this size."""

    @abstractmethod
    def validation(self) -> list[Batch]:
        """Return this rank's share of the validation samples, as batches for `model`."""

    @abstractmethod
    def describe(self) -> dict[str, Any]:
        """The choices that the workload makes for itself, for the result's settings."""
