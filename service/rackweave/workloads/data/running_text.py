"""One text file, as the sequences of tokens that a language model trains on."""

import itertools
import random
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from rackweave.workloads.data import word_pieces
from rackweave.workloads.job_folder import WorkloadError
from rackweave.workloads.models.transformer import END

_MAX_CHARACTERS = 1_000_000_000
_MAX_LINES = 5_000_000
# SentencePiece learns nothing from a line of over 4,192 bytes, so a long one is read in parts.
_LONGEST_LINE = 1000
_LINES_FOR_VOCABULARY = 100_000
# The time to learn the pieces grows with their number. The model keeps its whole vocabulary.
_MOST_PIECES = 32_000
_CHUNK = 50_000


def _lines(path: str) -> list[str]:
    """Read the lines that are not blank, each with its line feed."""
    lines: list[str] = []
    characters = 0
    with word_pieces.open_text("text", path) as file:
        while len(lines) < _MAX_LINES and characters < _MAX_CHARACTERS:
            if not (line := file.readline(_LONGEST_LINE)):
                break
            characters += len(line)
            if not line.isspace():
                lines.append(line)
    if not lines:
        raise WorkloadError(f"data.text: {path} has no text")
    return lines


def tokenise(path: str, vocabulary: int, seed: int, folder: Path) -> int:
    """Write the text as one array of tokens, with END for each line feed. Returns their number."""
    lines = _lines(path)
    print(f"read {len(lines):,} lines; learning word pieces")
    sample = random.Random(seed).sample(lines, min(len(lines), _LINES_FOR_VOCABULARY))
    pieces = word_pieces.learn(map(str.strip, sample), min(vocabulary, _MOST_PIECES))
    parts = []
    for start in range(0, len(lines), _CHUNK):
        chunk = lines[start : start + _CHUNK]
        ended = (
            [*tokens, END] if line.endswith("\n") else tokens
            for line, tokens in zip(chunk, pieces.encode(chunk), strict=True)
        )
        parts.append(np.fromiter(itertools.chain.from_iterable(ended), dtype=np.int32))
    np.save(folder / "tokens.npy", np.concatenate(parts))
    return sum(map(len, parts))


class Sequences:
    """What `tokenise` wrote, cut into sequences. Each also has the first token of the next."""

    def __init__(self, folder: Path, length: int) -> None:
        self._tokens = np.load(folder / "tokens.npy", mmap_mode="r")
        self._length = length

    def __len__(self) -> int:
        return (len(self._tokens) - 1) // self._length

    def take(self, numbers: np.ndarray) -> np.ndarray:
        places = numbers[:, None] * self._length + np.arange(self._length + 1)
        return np.asarray(self._tokens[places])

    def batches(
        self, numbers: np.ndarray, size: int, seed: int, rank: int, ranks: int
    ) -> Iterator[np.ndarray]:
        """Yield `size` sequences at a time, for ever. The ranks share one shuffle of each epoch."""
        shuffler = np.random.default_rng(seed)
        epochs = (shuffler.permutation(numbers) for _ in itertools.count())
        ours = itertools.islice(itertools.chain.from_iterable(epochs), rank, None, ranks)
        while True:
            yield self.take(np.fromiter(ours, dtype=np.int64, count=size))
