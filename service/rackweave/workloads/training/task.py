"""What the training loop needs from a workload."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, ClassVar

import torch
from torch import Tensor, nn

from rackweave.workloads.order import Folder
from rackweave.workloads.settings import TrainingSettings


@dataclass(frozen=True)
class Batch:
    tensors: tuple[Tensor, ...]
    size: int
    """In the task's unit. Counted on the host, so that counting never waits for the GPU."""


@dataclass
class Reading:
    """What one process's loaders have met so far."""

    skipped: set[int] = field(default_factory=set)
    loaders: int = 0
    waiting_seconds: float = 0
    busy_seconds: float = 0
    read_bytes: int = 0


class Task(ABC):
    """One process's share of a workload."""

    unit: ClassVar[str]
    granule: ClassVar[int]
    """The search for the largest batch goes in multiples of this."""

    def __init__(
        self, settings: TrainingSettings, folder: Folder, device: torch.device, rank: int
    ) -> None:
        self.settings = settings
        self.folder = folder
        self.device = device
        self.rank = rank
        self.dataset = folder.read("dataset")
        self.reading = Reading()

    @staticmethod
    @abstractmethod
    def prepare(
        settings: TrainingSettings, order: dict[str, Any], folder: Folder
    ) -> dict[str, Any]:
        """Index the user's data into `folder`, once for a node's processes, and describe it."""

    @abstractmethod
    def model(self) -> nn.Module:
        """It takes a batch's tensors, and gives their mean loss."""

    @abstractmethod
    def fast_form(self, model: nn.Module) -> nn.Module:
        """The same function of the same weights, written for the compiler."""

    @abstractmethod
    def optimizer(self, parameters: Iterable[Tensor]) -> torch.optim.Optimizer: ...

    @abstractmethod
    def batches(self) -> Iterator[Batch]:
        """Without end, on the device, and for the form that the settings name."""

    def discard_stock(self) -> None:  # noqa: B027
        """Throw away the data that was fetched ahead, if any is."""

    @abstractmethod
    def trial(self, size: int) -> Batch:
        """For the plain form: a batch that takes as much memory as any of its size."""

    @abstractmethod
    def validation(self) -> list[Batch]:
        """For the plain form: this process's share of the samples that are not trained on."""

    @abstractmethod
    def describe(self) -> dict[str, Any]:
        """The choices that the workload makes for itself, for the result's settings."""
