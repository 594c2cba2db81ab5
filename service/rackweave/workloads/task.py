"""What the training loop needs from a workload."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import torch
from torch import Tensor, nn

from rackweave.workloads.order import Folder, Settings


@dataclass(frozen=True)
class Batch:
    inputs: tuple[Tensor, ...]
    targets: Tensor
    size: int
    """In the task's unit. Counted on the host, so that counting never waits for the GPU."""


class Task(ABC):
    """One process's share of a workload."""

    unit: ClassVar[str]

    def __init__(self, settings: Settings, folder: Folder, device: torch.device, rank: int) -> None:
        self.settings = settings
        self.folder = folder
        self.device = device
        self.rank = rank
        self.dataset: dict[str, Any] = (
            folder.read("dataset") if settings.data else {"kind": "synthetic"}
        )

    @staticmethod
    @abstractmethod
    def prepare(settings: Settings, folder: Folder, roots: Sequence[str]) -> None:
        """Index the user's data into `folder`, once for all processes, and write `dataset`."""

    @abstractmethod
    def model(self) -> nn.Module: ...

    @abstractmethod
    def optimizer(self, model: nn.Module) -> torch.optim.Optimizer: ...

    @abstractmethod
    def batches(self) -> Iterator[Batch]:
        """Without end, and on the device."""

    @abstractmethod
    def loss(self, output: Tensor, targets: Tensor) -> Tensor: ...

    def describe(self) -> dict[str, Any]:
        """The choices that the workload makes for itself, for the result's settings."""
        return {}

    def unreadable(self) -> set[int]:
        """The samples that this process came across and had to skip."""
        return set()
