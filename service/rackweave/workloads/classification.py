"""The `resnet50` workload: image classification."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.utils.data import DataLoader

from rackweave.workloads import hardware, images
from rackweave.workloads.order import Folder, Settings, WorkloadError
from rackweave.workloads.resnet import resnet
from rackweave.workloads.task import Batch, Task

_INDEX = "images.npy"
_SYNTHETIC_BATCHES = 8
_MOST_LOADERS = 16


@dataclass(frozen=True)
class _Shape:
    blocks: tuple[int, ...]
    width: int
    image_size: int
    classes: int


_PRESETS = {"full": _Shape((3, 4, 6, 3), 64, 224, 1000), "small": _Shape((1, 1, 1, 1), 16, 64, 10)}


class ResNet50Task(Task):
    unit = "images/s"

    def __init__(self, settings: Settings, folder: Folder, device: torch.device, rank: int) -> None:
        super().__init__(settings, folder, device, rank)
        self._shape = _PRESETS[settings.preset]
        # Never fewer outputs than the preset has, so that the model stays the standard one.
        self._classes = max(self._shape.classes, self.dataset.get("classes", 0))
        spare_cores = hardware.usable_cores() // settings.processes - 1
        self._loaders = min(max(spare_cores, 1), _MOST_LOADERS) if settings.data else 0
        self._unreadable: set[int] = set()

    @staticmethod
    def prepare(settings: Settings, folder: Folder, roots: Sequence[str]) -> None:
        classes = images.index(Path(settings.data["images"]), roots)
        count = images.save_index(classes, folder.path / _INDEX)
        print(f"found {count:,} images in {len(classes):,} classes: {', '.join(list(classes)[:8])}")
        folder.write("dataset", {"kind": "images", "samples": count, "classes": len(classes)})

    def model(self) -> nn.Module:
        model = resnet(self._shape.blocks, self._shape.width, self._classes)
        return model.to(self.device, memory_format=torch.channels_last)  # type: ignore[call-overload,no-any-return]

    def optimizer(self, model: nn.Module) -> torch.optim.Optimizer:
        rate = self.settings.learning_rate
        return torch.optim.SGD(model.parameters(), rate, momentum=0.9, weight_decay=1e-4)

    def loss(self, output: Tensor, targets: Tensor) -> Tensor:
        return functional.cross_entropy(output, targets)

    def describe(self) -> dict[str, Any]:
        shape = asdict(self._shape) | {"classes": self._classes}
        return {**shape, "optimizer": "sgd", "loaders": self._loaders}

    def unreadable(self) -> set[int]:
        return self._unreadable

    def batches(self) -> Iterator[Batch]:
        return self._from_files() if self.settings.data else self._synthetic()

    def _synthetic(self) -> Iterator[Batch]:
        """Each class is a blurred pattern under noise, so that there is something to learn.

        A few batches are made once and stay on the device, so no time goes into input.
        """
        size, count = self._shape.image_size, self.settings.batch_size
        random = torch.Generator(self.device).manual_seed(self.settings.seed)
        patterns = torch.randn(self._classes, 3, 4, 4, generator=random, device=self.device)
        random.manual_seed(self.settings.seed + 1 + self.rank)
        batches = []
        for _ in range(_SYNTHETIC_BATCHES):
            labels = torch.randint(self._classes, (count,), generator=random, device=self.device)
            pixels = functional.interpolate(patterns[labels], size, mode="bilinear")
            pixels += torch.randn(pixels.shape, generator=random, device=self.device)
            batches.append(
                Batch((pixels.contiguous(memory_format=torch.channels_last),), labels, count)
            )
        return itertools.cycle(batches)

    def _from_files(self) -> Iterator[Batch]:
        settings = self.settings
        source = images.ImageBatches(
            self.folder.path / _INDEX,
            self._shape.image_size,
            settings.batch_size,
            settings.seed,
            self.rank,
            settings.processes,
        )
        on_gpu = self.device.type == "cuda"
        loader = DataLoader(source, batch_size=None, num_workers=self._loaders, pin_memory=on_gpu)
        for pixels, labels, skipped in loader:
            self._unreadable.update(skipped)
            if len(labels) < settings.batch_size:
                raise WorkloadError("data.images: more than half of the files cannot be decoded")
            # Bytes cross the bus, a quarter of the size. As decoded, they are channels-last.
            pixels = pixels.to(self.device, non_blocking=True).permute(0, 3, 1, 2)
            normalised = pixels.float().sub_(115).div_(58)  # About ImageNet's mean and deviation.
            yield Batch((normalised,), labels.to(self.device, non_blocking=True), len(labels))
