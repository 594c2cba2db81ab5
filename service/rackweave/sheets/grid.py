"""What CSV and xlsx have in common: rows of cells, and the limits on them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from rackweave.domain.errors import Code, FieldError, Refusal

LARGEST_FILE = 16 * 2**20
MOST_ROWS = 100_000
MOST_COLUMNS = 1_000
MOST_CELLS = 2_000_000
LONGEST_CELL = 32_767  # Excel's own limit.
MOST_CHARACTERS = 64_000_000  # In xlsx, one long text can stand in any number of cells.
_MOST_PROBLEMS = 20

Cells = dict[int, str]
"""Those that are not blank, by column from 1."""

UNCOMPUTED = "\0="
"""In place of a formula that was saved without its result. No file can hold this text."""


class Place(NamedTuple):
    """A row, as the spreadsheet numbers it."""

    worksheet: str | None
    row: int

    def __str__(self) -> str:
        return f"row {self.row}" + (f" of {quoted(self.worksheet)}" if self.worksheet else "")


@dataclass(frozen=True)
class Grid:
    rows: dict[int, Cells]
    """Those that are not blank, by number and in order."""
    name: str | None = None
    hidden: bool = False
    widths: dict[int, int] = field(default_factory=dict)
    """In CSV, how many cells each row has, blank ones included."""


class Budget:
    """Counts what a file holds as it is read, so that too much is refused early."""

    def __init__(self) -> None:
        self._rows = self._cells = self._characters = 0

    def spend(self, place: Place, cells: Cells, rows: int = 1) -> None:
        self._rows += rows
        self._cells += len(cells)
        self._characters += sum(map(len, cells.values()))
        for count, most, what in (
            (self._rows, MOST_ROWS, "rows"),
            (max(cells), MOST_COLUMNS, "columns"),
            (self._cells, MOST_CELLS, "filled cells"),
            (max(map(len, cells.values())), LONGEST_CELL, "characters in a cell"),
            (self._characters, MOST_CHARACTERS, "characters"),
        ):
            if count > most:
                detail = f"{place}: a sheet may have at most {most:,} {what}"
                raise Refusal(Code.BODY_TOO_LARGE, detail)


Problem = tuple[Place, str]


def refusal(problems: Sequence[Problem]) -> Refusal:
    errors = [FieldError(field=str(at), message=text) for at, text in problems[:_MOST_PROBLEMS]]
    lines = [f"{error.field}: {error.message}" for error in errors]
    if more := len(problems) - len(errors):
        lines.append(f"and {more:,} more")
    return Refusal(Code.INVALID_REQUEST, "\n".join(lines), errors=errors)


def letter(column: int) -> str:
    before, last = divmod(column - 1, 26)
    return (letter(before) if before else "") + chr(ord("A") + last)


def quoted(*texts: str) -> str:
    """Cells in a message, which stays short whatever they hold."""
    return listed(f"'{text[:60]}...'" if len(text) > 63 else f"'{text}'" for text in texts)


def listed(words: Iterable[str]) -> str:
    every = list(words)
    return ", ".join(every[:8]) + (f" and {len(every) - 8:,} more" if every[8:] else "")
