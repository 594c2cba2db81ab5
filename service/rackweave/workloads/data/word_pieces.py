"""Opening the user's text files, and learning word pieces from them."""

import io
import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

import sentencepiece

from rackweave.workloads.job_folder import WorkloadError
from rackweave.workloads.models.transformer import BEGIN, END, PAD, UNKNOWN


@contextmanager
def open_text(field: str, path: str) -> Iterator[TextIO]:
    """Open a file in UTF-8 or UTF-16. An error in reading it names `data.<field>`."""
    try:
        with Path(path).open("rb") as raw:
            # Only a line feed ends a line: real corpora have stray carriage returns in sentences.
            yield io.TextIOWrapper(raw, json.detect_encoding(raw.peek(4)), newline="\n")
    except OSError as error:
        raise WorkloadError(f"data.{field}: cannot read {path}: {error.strerror}") from None
    except UnicodeError:
        raise WorkloadError(
            f"data.{field}: {path} is not text in UTF-8 or UTF-16; save it as UTF-8"
        ) from None


def learn(sentences: Iterable[str], size: int) -> sentencepiece.SentencePieceProcessor:
    model = io.BytesIO()
    try:
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(sentences),
            model_writer=model,
            model_type="bpe",
            vocab_size=size,
            hard_vocab_limit=False,  # A small text may not have that many pieces.
            pad_id=PAD,
            unk_id=UNKNOWN,
            bos_id=BEGIN,
            eos_id=END,
            minloglevel=2,
        )
    except RuntimeError as error:
        raise WorkloadError(f"data: cannot learn {size:,} word pieces from this: {error}") from None
    return sentencepiece.SentencePieceProcessor(model_proto=model.getvalue())
