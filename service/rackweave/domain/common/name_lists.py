"""Shortens a list of names for a message."""

from collections.abc import Sequence
from string import digits


def ranges(names: list[str]) -> str:
    """`gpu0-2 gpu5` for gpu0, gpu1, gpu2 and gpu5."""
    runs: list[list[str]] = []
    for name in names:
        stem = name.rstrip(digits)
        follows = (
            runs and name != stem and runs[-1][-1] == f"{stem}{int(name.removeprefix(stem)) - 1}"
        )
        if follows:
            runs[-1].append(name)
        else:
            runs.append([name])
    return " ".join(
        f"{r[0]}-{r[-1].removeprefix(r[-1].rstrip(digits))}" if r[1:] else r[0] for r in runs
    )


def first_few(names: Sequence[str], most: int = 3) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if names[most:] else "")
