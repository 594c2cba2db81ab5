"""The `llm` workload: a Llama-style decoder that learns to predict the next token."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from rackweave.workloads.data import holdout, running_text, staging
from rackweave.workloads.job_folder import JobFolder, WorkloadError
from rackweave.workloads.models.llama import Llama, LlamaShape
from rackweave.workloads.settings import SEQUENCE_TOKENS, TrainingSettings
from rackweave.workloads.training.task import Batch, Task

_SMALL = LlamaShape(2, width=64, heads=4, key_value_heads=2, feed_forward=192, vocabulary=1000)
# The shapes of Llama 3.2 1B and 3B, and of Llama 3.1 8B.
_MODEL_SIZES = {
    "1b": LlamaShape(16, width=2048, heads=32, key_value_heads=8, feed_forward=8192),
    "3b": LlamaShape(28, width=3072, heads=24, key_value_heads=8, feed_forward=8192),
    "8b": LlamaShape(
        32, width=4096, heads=32, key_value_heads=8, feed_forward=14_336, tied_embeddings=False
    ),
}
_SYNTHETIC_BATCHES = 32
_MOST_HELD_OUT = 128  # Sequences. At full size they have a quarter of a million tokens.
_FIRST_GPU_WITH_FP8 = (8, 9)


def _shape(settings: TrainingSettings) -> LlamaShape:
    return _MODEL_SIZES[settings.model_size] if settings.model_size else _SMALL


class LlmTask(Task):
    unit = "tokens/s"

    def __init__(
        self, settings: TrainingSettings, folder: JobFolder, device: torch.device, rank: int
    ) -> None:
        super().__init__(settings, folder, device, rank)
        self._shape, self._length = _shape(settings), SEQUENCE_TOKENS[settings.preset]
        self.flops_per_sample = self._shape.flops_per_token(self._length)
        self._fp8 = settings.precision == "fp8"
        on_gpu = device.type == "cuda"
        if self._fp8 and on_gpu and torch.cuda.get_device_capability(device) < _FIRST_GPU_WITH_FP8:
            raise WorkloadError(
                "precision: fp8 needs an Ada or Hopper GPU, or a later one, "
                f"and this is {torch.cuda.get_device_name(device)}; use amp"
            )

    @staticmethod
    def batch_multiple(settings: TrainingSettings) -> int:
        return SEQUENCE_TOKENS[settings.preset]

    @staticmethod
    def prepare(
        settings: TrainingSettings, spec: dict[str, Any], folder: JobFolder
    ) -> dict[str, Any]:
        (file,), facts = staging.stage([settings.data["text"]], spec, folder)
        vocabulary, length = _shape(settings).vocabulary, SEQUENCE_TOKENS[settings.preset]
        tokens = running_text.tokenise(file, vocabulary, settings.seed, folder.path)
        if tokens < (fewest := (2 if settings.validates else 1) * length + 1):
            raise WorkloadError(
                f"data.text: the text has {tokens:,} tokens, and this run needs {fewest:,} or more"
            )
        sequences = len(running_text.Sequences(folder.path, length))
        return {"kind": "text", "samples": sequences, "tokens": tokens} | facts

    def model(self) -> nn.Module:
        return self.sharded_model(lambda _: None)

    def sharded_model(self, shard: Callable[[nn.Module], None]) -> nn.Module:
        with self.device:
            model = Llama(self._shape, self._length, self._fp8, shard)
        shard(model)
        return model

    def fast_form(self, model: nn.Module) -> nn.Module:
        assert isinstance(model, Llama)
        # Gradients are ready after each block, so there is no need to cut a block for DDP's sake.
        torch._dynamo.config.optimize_ddp = False
        model.compile_parts()
        return model

    def compiled(self, module: nn.Module) -> nn.Module:
        """The parts are compiled already, and their kernels are too long for CUDA graphs to pay."""
        return module

    def optimizer(self, parameters: Iterable[Tensor]) -> torch.optim.Optimizer:
        rate = self.settings.learning_rate
        return torch.optim.AdamW(parameters, rate, (0.9, 0.95), weight_decay=0.1, fused=True)

    def describe(self) -> dict[str, Any]:
        return asdict(self._shape) | {
            "sequence_tokens": self._length,
            "flops_per_token": self.flops_per_sample,
            "optimizer": "adamw",
        }

    def batches(self) -> Iterator[Batch]:
        settings = self.settings
        if not settings.data:
            numbers = range(self.rank * _SYNTHETIC_BATCHES, (self.rank + 1) * _SYNTHETIC_BATCHES)
            return itertools.cycle([self._synthetic(settings.batch, n) for n in numbers])
        text, trained, _ = self._split_text()
        size = settings.batch // self._length
        chosen = text.batches(trained, size, settings.seed, self.rank, settings.ranks)
        return (self._batch(torch.from_numpy(sequences)) for sequences in chosen)

    def trial_batch(self, size: int) -> Batch:
        return self._synthetic(size, 0)

    def validation(self) -> list[Batch]:
        settings = self.settings
        if not settings.data:
            return [self._synthetic(settings.batch, -1 - n - 2 * self.rank) for n in range(2)]
        text, _, held_out = self._split_text()
        # The ranks of a sharded model must run equally many batches, so a few sequences may repeat.
        each = -(-len(held_out) // settings.ranks)
        ours = torch.from_numpy(text.take(np.resize(held_out, (settings.ranks, each))[self.rank]))
        return [self._batch(part) for part in ours.split(settings.batch // self._length)]

    def _split_text(self) -> tuple[running_text.Sequences, np.ndarray, np.ndarray]:
        text, settings = running_text.Sequences(self.folder.path, self._length), self.settings
        return text, *holdout.split(len(text), settings.validates, settings.seed, _MOST_HELD_OUT)

    def _synthetic(self, size: int, number: int) -> Batch:
        """Make Zipf-distributed tokens, in which every second one follows from the one before."""
        words, count = self._shape.vocabulary, size // self._length
        random = torch.Generator().manual_seed(self.settings.seed)
        successors = torch.randperm(words, generator=random)
        random.manual_seed(self.settings.seed + 2**20 + number)
        frequencies = 1 / torch.arange(1, words + 1)
        drawn = torch.multinomial(frequencies, size // 2 + count, True, generator=random)
        pairs = torch.stack([drawn, successors[drawn]], dim=1)
        return self._batch(pairs.view(count, -1)[:, :-1])

    def _batch(self, sequences: Tensor) -> Batch:
        sequences = sequences.long().contiguous()
        if self.device.type == "cuda":
            sequences = sequences.pin_memory().to(self.device, non_blocking=True)
        return Batch((sequences,), len(sequences) * self._length)
