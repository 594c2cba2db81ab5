"""The `transformer` workload: translation."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from rackweave.workloads import parallel_text
from rackweave.workloads.order import Folder, Settings
from rackweave.workloads.task import Batch, Task
from rackweave.workloads.transformer import BEGIN, FIRST_WORD, PAD, Transformer, TransformerShape

_PRESETS = {
    "full": TransformerShape(layers=6, width=1024, heads=16, feed_forward=4096, vocabulary=33_712),
    "small": TransformerShape(layers=2, width=64, heads=4, feed_forward=256, vocabulary=1000),
}
_LABEL_SMOOTHING = 0.1
_SYNTHETIC_SENTENCE = 32
_SYNTHETIC_BATCHES = 32


class TransformerTask(Task):
    unit = "tokens/s"

    @staticmethod
    def prepare(settings: Settings, folder: Folder, roots: Sequence[str]) -> None:
        pairs = parallel_text.read_pairs(settings.data["source"], settings.data["target"])
        print(f"read {len(pairs):,} sentence pairs; learning word pieces")
        vocabulary = _PRESETS[settings.preset].vocabulary
        kept = parallel_text.tokenise(pairs, vocabulary, settings.seed, folder.path)
        folder.write(
            "dataset", {"kind": "text", "samples": len(pairs), "skipped": len(pairs) - kept}
        )

    def model(self) -> nn.Module:
        return Transformer(_PRESETS[self.settings.preset]).to(self.device)

    def optimizer(self, model: nn.Module) -> torch.optim.Optimizer:
        rate = self.settings.learning_rate
        return torch.optim.Adam(model.parameters(), rate, betas=(0.9, 0.98), fused=True)

    def loss(self, output: Tensor, targets: Tensor) -> Tensor:
        return functional.cross_entropy(
            output.flatten(0, 1),
            targets.flatten(),
            ignore_index=PAD,
            label_smoothing=_LABEL_SMOOTHING,
        )

    def describe(self) -> dict[str, Any]:
        shape = asdict(_PRESETS[self.settings.preset])
        return {**shape, "optimizer": "adam", "label_smoothing": _LABEL_SMOOTHING}

    def batches(self) -> Iterator[Batch]:
        settings = self.settings
        if not settings.data:
            return self._synthetic()
        padded = parallel_text.batches(
            self.folder.path, settings.batch_size, settings.seed, self.rank, settings.processes
        )
        return (self._batch(torch.from_numpy(p.source), torch.from_numpy(p.target)) for p in padded)

    def _synthetic(self) -> Iterator[Batch]:
        """Words as unevenly frequent as real ones, each with one fixed translation."""
        words = _PRESETS[self.settings.preset].vocabulary - FIRST_WORD
        length = min(_SYNTHETIC_SENTENCE, self.settings.batch_size)
        tokens = self.settings.batch_size // length * length
        random = torch.Generator().manual_seed(self.settings.seed)
        dictionary = torch.randperm(words, generator=random)
        random.manual_seed(self.settings.seed + 1 + self.rank)
        frequencies = 1 / torch.arange(1, words + 1)
        batches = []
        for _ in range(_SYNTHETIC_BATCHES):
            source = torch.multinomial(frequencies, tokens, True, generator=random).view(-1, length)
            batches.append(self._batch(source + FIRST_WORD, dictionary[source] + FIRST_WORD))
        return itertools.cycle(batches)

    def _batch(self, source: Tensor, target: Tensor) -> Batch:
        size = int((target != PAD).sum())
        previous = functional.pad(target[:, :-1], (1, 0), value=BEGIN)
        source, previous, target = (
            tokens.long().to(self.device, non_blocking=True)
            for tokens in (source, previous, target)
        )
        return Batch((source, previous), target, size)
