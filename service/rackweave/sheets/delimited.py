"""CSV, with whichever separator and encoding a spreadsheet chose."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from rackweave.domain.errors import Code, Refusal
from rackweave.domain.text import decode
from rackweave.sheets import headings
from rackweave.sheets.grid import LONGEST_CELL, Budget, Cells, Grid, Place, refusal

_SEPARATORS = ",;\t|"
_MOST_LINES = 2**20  # As many as a spreadsheet has, and may save with nothing in them.
_HINT = re.compile(r'"?sep=([^\r\n"])"?[,;\t ]*(\r\n?|\n)', re.IGNORECASE)
_KEPT_AS_TEXT = re.compile(r'="([^"]*)"')  # How programs keep Excel from dropping zeros.
_BROKEN_QUOTE = 'a cell starts with a quote (") that is not closed at its end'


def read(raw: bytes) -> Grid:
    text = _decode(raw)
    if max(text.count("\n"), text.count("\r")) > _MOST_LINES:
        raise Refusal(Code.BODY_TOO_LARGE, f"a sheet may have at most {_MOST_LINES:,} lines")
    separators = _SEPARATORS
    if hint := _HINT.match(text):  # Excel does not show this line, or count it.
        separators, text = hint[1], text[hint.end() :]
    lines = [*io.StringIO(text, newline=""), "\n"]  # With one more, an open quote always spans two.
    # Counting separators would be misled by titles and notes. Only the right one yields headings.
    separator = max(separators, key=lambda candidate: _heading_count(lines, candidate))
    rows, widths, budget = {}, {}, Budget()
    for number, cells, width in _rows(lines, separator):
        budget.spend(Place(None, number), cells)
        rows[number], widths[number] = cells, width
    return Grid(rows, widths=widths)


def _decode(raw: bytes) -> str:
    try:
        text = decode(raw)
    except UnicodeDecodeError:
        fault = "this is neither xlsx, nor text in UTF-8, UTF-16 or Windows-1252"
    else:
        if (at := text.find("\0")) < 0:
            return text.rstrip("\x1a")
        line = len(text[: at + 1].splitlines())
        fault = f"line {line} has a NUL character, so this is neither xlsx nor plain text"
    raise Refusal(Code.UNSUPPORTED_MEDIA_TYPE, f"{fault}; save it as CSV UTF-8")


def _heading_count(lines: list[str], separator: str) -> int:
    top = []
    with suppress(Refusal):  # If it is the right separator, this is met again.
        for number, cells, _ in islice(_rows(lines, separator), headings.ROWS_SEARCHED):
            Budget().spend(Place(None, number), cells)
            top.append((number, cells))
    return len(found[1]) if (found := headings.find(top)) else 0


def _rows(lines: list[str], separator: str) -> Iterator[tuple[int, Cells, int]]:
    """Those that are not blank, each with its number and its width."""
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    number, start = 1, 0
    try:
        for fields in reader:
            if reader.line_num > start + 1:
                # A stray quote swallows the rows that follow, and only a strict reading notices.
                own = lines[start : reader.line_num]
                next(csv.reader(own, reader.dialect, strict=True))
            if any(fields) and (cells := _cells(fields)):
                yield number, cells, len(fields)
            number, start = number + 1, reader.line_num
    except csv.Error as error:
        too_long = f"a cell has over {LONGEST_CELL:,} characters, or {_BROKEN_QUOTE}"
        problem = too_long if "field limit" in str(error) else _BROKEN_QUOTE
        raise refusal([(Place(None, number), problem)]) from None


def _cells(fields: list[str]) -> Cells:
    texts = ((at, _plain(field.strip())) for at, field in enumerate(fields, 1) if field)
    return {at: text for at, text in texts if text}


def _plain(text: str) -> str:
    return kept[1].strip() if (kept := _KEPT_AS_TEXT.fullmatch(text)) else text
