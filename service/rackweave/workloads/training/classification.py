"""The `resnet50` and `vgg19` workloads: image classification."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from rackweave.workloads.data import holdout, image_index, images
from rackweave.workloads.data.loaders import Loaders
from rackweave.workloads.job_folder import JobFolder, in_brief
from rackweave.workloads.models.resnet import ResNet
from rackweave.workloads.models.vgg import Vgg
from rackweave.workloads.rendezvous import Restart
from rackweave.workloads.settings import TrainingSettings
from rackweave.workloads.training import device_loader
from rackweave.workloads.training.task import Batch, Task

_SYNTHETIC_BATCHES = 8
_MEAN, _DEVIATION = 115, 58  # About ImageNet's.


@dataclass(frozen=True)
class _Shape:
    depths: tuple[int, ...]
    width: int
    image_size: int = 224
    classes: int = 1000


class Classifier(nn.Module):
    def __init__(self, network: nn.Module, fast: bool = False) -> None:
        super().__init__()
        self.network = network
        self.fast = fast

    def forward(self, pixels: Tensor, labels: Tensor) -> Tensor:
        """Return the loss. Pixels arrive as channels-last bytes, a quarter the size of floats."""
        normalised = (pixels.permute(0, 3, 1, 2).float() - _MEAN) / _DEVIATION
        return functional.cross_entropy(self.network(normalised, self.fast), labels)


class _ClassificationTask(Task):
    unit = "images/s"
    presets: ClassVar[dict[str, _Shape]]
    network: ClassVar[Callable[..., nn.Module]]

    @cached_property
    def _shape(self) -> _Shape:
        shape = self.presets[self.settings.preset]
        # Never fewer outputs than the preset has, so that the model stays the standard one.
        return replace(shape, classes=max(shape.classes, self.dataset.get("classes", 0)))

    @property
    def _loaders(self) -> int:
        return device_loader.loader_count(self.settings.processes_here, self.device)

    @staticmethod
    def batch_multiple(settings: TrainingSettings) -> int:
        return 8

    @staticmethod
    def prepare(
        settings: TrainingSettings, spec: dict[str, Any], folder: JobFolder
    ) -> dict[str, Any]:
        return image_index.build(spec, folder)

    def model(self) -> nn.Module:
        with self.device:
            model = Classifier(type(self).network(**asdict(self._shape)))
        return model.to(memory_format=torch.channels_last)  # type: ignore[call-overload,no-any-return]

    def fast_form(self, model: nn.Module) -> nn.Module:
        assert isinstance(model, Classifier)
        return Classifier(model.network, fast=True)

    def optimizer(self, parameters: Iterable[Tensor]) -> torch.optim.Optimizer:
        rate = self.settings.learning_rate
        return torch.optim.SGD(parameters, rate, momentum=0.9, weight_decay=1e-4, fused=True)

    def describe(self) -> dict[str, Any]:
        loaders = self._loaders if self.settings.data else 0
        return {**asdict(self._shape), "optimizer": "sgd", "loaders": loaders}

    def batches(self) -> Iterator[Batch]:
        settings = self.settings
        if not settings.data:
            # A few batches are made once and stay on the device, so no time goes into input.
            first = self.rank * _SYNTHETIC_BATCHES
            numbers = range(first, first + _SYNTHETIC_BATCHES)
            return itertools.cycle([self._synthetic(settings.batch, n) for n in numbers])
        return self._device_loader.batches(settings.batch, self.device)

    @cached_property
    def _device_loader(self) -> device_loader.DeviceLoader:
        settings = self.settings
        on_gpu = settings.decode_on == "gpu"
        loaders = Loaders(
            self.folder.path,
            self._shape.image_size,
            min(settings.batch, device_loader.MAX_GPU_CHUNK if on_gpu else device_loader.MAX_CHUNK),
            self._loaders,
            settings.seed,
            self.rank,
            settings.ranks,
            settings.validates,
            settings.cold_reads,
            gpu_decodes=on_gpu,
        )
        self.loader_stats.loaders = loaders.count
        decode = self._gpu_decoder() if on_gpu else None
        return device_loader.DeviceLoader(loaders, self.loader_stats, decode)

    def _gpu_decoder(self) -> device_loader.Decode:
        try:
            from rackweave.workloads.training.gpu_decoder import GpuDecoder  # It needs an extra.

            return GpuDecoder(self.device, self._shape.image_size).decode
        except Exception as error:  # The library, the driver and Triton each fail in their own way.
            note = f"decoded on the CPUs, since the GPU cannot here ({in_brief(error)})"
            raise Restart(note, decode_on="cpu") from None

    def discard_prefetched(self) -> None:
        if self.settings.data:
            self._device_loader.discard_prefetched()

    def trial_batch(self, size: int) -> Batch:
        side = self._shape.image_size
        pixels = torch.randint(256, (size, side, side, 3), dtype=torch.uint8, device=self.device)
        return Batch((pixels, torch.randint(2, (size,), device=self.device)), size)

    def validation(self) -> list[Batch]:
        settings = self.settings
        if not settings.data:
            return [self._synthetic(settings.batch, -1 - n - 2 * self.rank) for n in range(2)]
        index = image_index.ImageIndex(self.folder.path)
        found = []
        for number in holdout.split(len(index), True, settings.seed)[1][
            self.rank :: settings.ranks
        ]:
            if (image := images.decode(index.read(number), self._shape.image_size, None)) is None:
                self.loader_stats.skipped.add(int(number))
            else:
                found.append((image, index.label(number)))
        batches = []
        for start in range(0, len(found), settings.batch):
            sides = zip(*found[start : start + settings.batch], strict=True)
            tensors = tuple(torch.from_numpy(np.stack(side)).to(self.device) for side in sides)
            batches.append(Batch(tensors, len(tensors[0])))
        return batches

    def _synthetic(self, count: int, number: int) -> Batch:
        """Make a batch in which each class is a blurred pattern under noise, so it is learnable."""
        random = torch.Generator(self.device).manual_seed(self.settings.seed)
        patterns = torch.randn(self._shape.classes, 3, 4, 4, generator=random, device=self.device)
        random.manual_seed(self.settings.seed + 2**20 + number)
        labels = torch.randint(len(patterns), (count,), generator=random, device=self.device)
        parts = []
        for part in labels.split(device_loader.MAX_CHUNK):  # As floats, a whole batch is large.
            pixels = functional.interpolate(patterns[part], self._shape.image_size, mode="bilinear")
            pixels += torch.randn(pixels.shape, generator=random, device=self.device)
            parts.append((pixels * 45 + _MEAN).clamp(0, 255).byte().permute(0, 2, 3, 1))
        return Batch((torch.cat(parts).contiguous(), labels), count)


class ResNet50Task(_ClassificationTask):
    network = ResNet
    presets: ClassVar = {
        "full": _Shape((3, 4, 6, 3), 64),
        "small": _Shape((1, 1, 1, 1), 16, 64, 10),
    }


class Vgg19Task(_ClassificationTask):
    network = Vgg
    presets: ClassVar = {"full": _Shape((2, 2, 4, 4, 4), 64), "small": _Shape((2, 1, 1), 8, 32, 10)}
