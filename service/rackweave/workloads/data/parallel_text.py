"""A pair of parallel text files: reading, tokenising, and batching by length."""

import itertools
import random
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from rackweave.workloads.data import word_pieces
from rackweave.workloads.job_folder import WorkloadError
from rackweave.workloads.models.transformer import END, MAX_SENTENCE_TOKENS, PAD

MAX_PAIRS = 5_000_000
_PAIRS_FOR_VOCABULARY = 100_000
_CHUNK = 50_000


def _lines(field: str, path: str) -> list[str]:
    with word_pieces.open_text(field, path) as file:
        return [line.strip() for line in itertools.islice(file, MAX_PAIRS)]


def read_pairs(source: str, target: str) -> list[tuple[str, str]]:
    sources, targets = _lines("source", source), _lines("target", target)
    shared = min(len(sources), len(targets))
    if any(sources[shared:]) or any(targets[shared:]):  # Blank lines at the end do no harm.
        raise WorkloadError(
            f"data: source has {len(sources):,} lines and target has {len(targets):,}; "
            "they must match line for line"
        )
    pairs = list(zip(sources, targets, strict=False))
    while pairs and not any(pairs[-1]):
        pairs.pop()
    if not any(all(pair) for pair in pairs):
        raise WorkloadError("data: no line has text in both source and target")
    return pairs


def tokenise(pairs: list[tuple[str, str]], vocabulary: int, seed: int, folder: Path) -> int:
    """Write the usable pairs as arrays, and return how many they are."""
    sample = random.Random(seed).sample(pairs, min(len(pairs), _PAIRS_FOR_VOCABULARY))
    pieces = word_pieces.learn(itertools.chain.from_iterable(sample), vocabulary)
    tokens, lengths = [], []
    for start in range(0, len(pairs), _CHUNK):
        sides = (
            pieces.encode(list(side)) for side in zip(*pairs[start : start + _CHUNK], strict=True)
        )
        usable = [
            pair
            for pair in zip(*sides, strict=True)
            if all(0 < len(sentence) < MAX_SENTENCE_TOKENS for sentence in pair)
        ]
        flat = (token for pair in usable for sentence in pair for token in (*sentence, END))
        tokens.append(np.fromiter(flat, dtype=np.int32))
        lengths += [(len(source) + 1, len(target) + 1) for source, target in usable]
    if not lengths:
        raise WorkloadError(f"data: every line is longer than {MAX_SENTENCE_TOKENS} word pieces")
    np.save(folder / "tokens.npy", np.concatenate(tokens))
    np.save(folder / "lengths.npy", np.array(lengths, dtype=np.int32))
    return len(lengths)


class Padded(NamedTuple):
    source: Tensor
    target: Tensor


class Corpus:
    """The pairs that `tokenise` wrote."""

    def __init__(self, folder: Path) -> None:
        self._tokens = np.load(folder / "tokens.npy", mmap_mode="r")
        self._lengths = lengths = np.load(folder / "lengths.npy")
        self._starts = (np.cumsum(lengths, dtype=np.int64) - lengths.ravel()).reshape(lengths.shape)

    def __len__(self) -> int:
        return len(self._lengths)

    def longest(self) -> int:
        return int(self._lengths.max())

    def groups(self, pairs: np.ndarray, budget: int) -> list[np.ndarray]:
        """Group pairs of similar length, at most `budget` tokens a side, padding included."""
        longer = self._lengths[pairs].max(axis=1)
        by_length = np.lexsort((self._lengths[pairs, 1], longer))
        groups = []
        end = len(by_length)
        while end > 0:  # From the longest down, so that each group's first sentence sizes it.
            count = max(1, budget // int(longer[by_length[end - 1]]))
            groups.append(pairs[by_length[max(0, end - count) : end]])
            end -= count
        return groups

    def padded(self, group: np.ndarray) -> Padded:
        sides = []
        for starts, lengths in zip(self._starts[group].T, self._lengths[group].T, strict=True):
            columns = np.arange(lengths.max())
            real = columns < lengths[:, None]
            sides.append(np.where(real, self._tokens[(starts[:, None] + columns) * real], PAD))
        return Padded(*map(torch.from_numpy, sides))

    def batches(
        self, pairs: np.ndarray, budget: int, seed: int, rank: int, ranks: int
    ) -> Iterator[Padded]:
        """Yield batches for ever. In each epoch, every rank takes a slice of one shared shuffle."""
        shuffler = np.random.default_rng(seed)
        while True:
            groups = self.groups(shuffler.permutation(pairs), budget)
            for number in shuffler.permutation(len(groups))[rank % len(groups) :: ranks]:
                yield self.padded(groups[number])
