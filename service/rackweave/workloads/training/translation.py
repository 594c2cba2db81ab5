"""The `transformer` workload: translation."""

import itertools
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from rackweave.workloads.data import holdout, parallel_text, staging
from rackweave.workloads.job_folder import JobFolder, WorkloadError
from rackweave.workloads.models.packed import PackedTransformer, pack
from rackweave.workloads.models.transformer import (
    BEGIN,
    FIRST_WORD,
    LABEL_SMOOTHING,
    PAD,
    Transformer,
    TransformerShape,
)
from rackweave.workloads.settings import TrainingSettings
from rackweave.workloads.training.task import Batch, Task

_PRESETS = {
    "full": TransformerShape(layers=6, width=1024, heads=16, feed_forward=4096, vocabulary=33_712),
    "small": TransformerShape(layers=2, width=64, heads=4, feed_forward=256, vocabulary=1000),
}
_SYNTHETIC_SENTENCE = 32
_SYNTHETIC_BATCHES = 32


class TransformerTask(Task):
    unit = "tokens/s"

    @staticmethod
    def batch_multiple(settings: TrainingSettings) -> int:
        return 256

    @staticmethod
    def prepare(
        settings: TrainingSettings, spec: dict[str, Any], folder: JobFolder
    ) -> dict[str, Any]:
        paths = [settings.data["source"], settings.data["target"]]
        files, facts = staging.stage(paths, spec, folder)
        pairs = parallel_text.read_pairs(*files)
        print(f"read {len(pairs):,} sentence pairs; learning word pieces")
        vocabulary = _PRESETS[settings.preset].vocabulary
        kept = parallel_text.tokenise(pairs, vocabulary, settings.seed, folder.path)
        if kept < 2 and settings.validates:
            raise WorkloadError("data: one pair of sentences is too few to validate on")
        return {"kind": "text", "samples": len(pairs), "skipped": len(pairs) - kept} | facts

    def model(self) -> nn.Module:
        with self.device:
            return Transformer(_PRESETS[self.settings.preset])

    def fast_form(self, model: nn.Module) -> nn.Module:
        assert isinstance(model, Transformer)
        return PackedTransformer(model)

    def optimizer(self, parameters: Iterable[Tensor]) -> torch.optim.Optimizer:
        rate = self.settings.learning_rate
        return torch.optim.Adam(parameters, rate, betas=(0.9, 0.98), fused=True)

    def describe(self) -> dict[str, Any]:
        shape = asdict(_PRESETS[self.settings.preset])
        return {**shape, "optimizer": "adam", "label_smoothing": LABEL_SMOOTHING}

    def batches(self) -> Iterator[Batch]:
        settings = self.settings
        if not settings.data:
            first = self.rank * _SYNTHETIC_BATCHES
            made = (self._synthetic(settings.batch, first + n) for n in range(_SYNTHETIC_BATCHES))
            slots = settings.batch if settings.fast else None
            return itertools.cycle([self._batch(*pair, slots) for pair in made])
        corpus = parallel_text.Corpus(self.folder.path)
        pairs = holdout.split(len(corpus), settings.validates, settings.seed)[0]
        # A sentence that is longer than the batch is a batch of its own.
        slots = max(settings.batch, corpus.longest()) if settings.fast else None
        padded = corpus.batches(pairs, settings.batch, settings.seed, self.rank, settings.ranks)
        return (self._batch(*pair, slots) for pair in padded)

    def trial_batch(self, size: int) -> Batch:
        if not self.settings.data:
            return self._batch(*self._synthetic(size, 0))
        return self._batch(
            *self._synthetic(size, 0, parallel_text.Corpus(self.folder.path).longest())
        )

    def validation(self) -> list[Batch]:
        settings = self.settings
        if not settings.data:
            numbers = (-1 - n - 2 * self.rank for n in range(2))
            return [self._batch(*self._synthetic(settings.batch, n)) for n in numbers]
        corpus = parallel_text.Corpus(self.folder.path)
        pairs = holdout.split(len(corpus), True, settings.seed)[1][self.rank :: settings.ranks]
        groups = corpus.groups(pairs, settings.batch)
        return [self._batch(*corpus.padded(group)) for group in groups]

    def _synthetic(
        self, size: int, number: int, length: int = _SYNTHETIC_SENTENCE
    ) -> tuple[Tensor, Tensor]:
        """Make source text of Zipf-distributed words, and its word-for-word translation."""
        words = _PRESETS[self.settings.preset].vocabulary - FIRST_WORD
        length = min(length, size)
        random = torch.Generator().manual_seed(self.settings.seed)
        dictionary = torch.randperm(words, generator=random)
        random.manual_seed(self.settings.seed + 2**20 + number)
        frequencies = 1 / torch.arange(1, words + 1)
        drawn = torch.multinomial(frequencies, size // length * length, True, generator=random)
        source = drawn.view(-1, length)
        return source + FIRST_WORD, dictionary[source] + FIRST_WORD

    def _batch(self, source: Tensor, target: Tensor, slots: int | None = None) -> Batch:
        """Make a padded batch, or with `slots` one that is packed end to end into that many."""
        previous = functional.pad(target[:, :-1], (1, 0), value=BEGIN)
        tensors = [source.long(), previous.long(), target.long()]
        if slots is not None:
            tensors = [pack(source, previous, target, slots)]
        if self.device.type == "cuda":
            tensors = [t.pin_memory().to(self.device, non_blocking=True) for t in tensors]
        return Batch(tuple(tensors), int((target != PAD).sum()))
