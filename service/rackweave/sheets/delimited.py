"""Reads CSV, with whichever separator and encoding a spreadsheet chose."""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice

from rackweave.domain.common.text import decode
from rackweave.domain.errors import Code, Refusal
from rackweave.sheets import headings, limits
from rackweave.sheets.grid import Cells, Grid, Place, SizeCounter, refusal

_SEPARATORS = ",;\t|"
# It stops just past the limit, so that a huge line is refused without being copied.
_LINE = re.compile(rf"[^\r\n]{{1,{limits.LONGEST_ROW + 1}}}(?:\r\n?|\n)?|\r\n?|\n")
_HINT = re.compile(r'"?sep=([^\r\n"])"?[,;\t ]*(\r\n?|\n)', re.IGNORECASE)
_KEPT_AS_TEXT = re.compile(r'="([^"]*)"')  # Programs write this so that Excel keeps zeros.
_BROKEN_QUOTE = 'a cell starts with a quote (") that is not closed at its end'


def read(raw: bytes) -> Grid:
    text = _decode(raw)
    limits.check(max(text.count("\n"), text.count("\r")), limits.MOST_LINES, "lines")
    separators = _SEPARATORS
    if hint := _HINT.match(text):  # Excel does not show this line, or count it.
        separators, text = hint[1], text[hint.end() :]
    # Choose the separator that gives the most headings. Titles and notes would mislead a count.
    separator = max(separators, key=lambda candidate: _heading_count(text, candidate))
    rows, widths = {}, {}
    for number, cells, width in _rows(text, separator):
        rows[number], widths[number] = cells, width
    return Grid(rows, widths=widths)


def _decode(raw: bytes) -> str:
    try:
        text = decode(raw)
    except UnicodeError:
        fault = "this is neither xlsx, nor text in UTF-8, UTF-16 or Windows-1252"
    else:
        if (at := text.find("\0")) < 0:
            return text.rstrip("\x1a")
        line = max(text.count("\n", 0, at), text.count("\r", 0, at)) + 1
        fault = f"line {line} has a NUL character, so this is neither xlsx nor plain text"
    raise Refusal(Code.UNSUPPORTED_MEDIA_TYPE, f"{fault}; save it as CSV UTF-8")


def _heading_count(text: str, separator: str) -> int:
    top = []
    with suppress(Refusal):  # If this separator is chosen, the full reading raises it again.
        for number, cells, _ in islice(_rows(text, separator), headings.ROWS_SEARCHED):
            top.append((number, cells))
    return len(found[1]) if (found := headings.find(top)) else 0


def _rows(text: str, separator: str) -> Iterator[tuple[int, Cells, int]]:
    """Yields each row that is not blank: its number, its filled cells and its width."""
    number, row_length, row_lines, size = 1, 0, list[str](), SizeCounter()

    def lines() -> Iterator[str]:
        nonlocal row_length
        # The extra line makes an unclosed quote in the last row span two lines, like any other.
        for line in chain(map(re.Match.group, _LINE.finditer(text)), "\n"):
            if (row_length := row_length + len(line)) > limits.LONGEST_ROW:
                place = Place(None, number)
                limits.check(row_length, limits.LONGEST_ROW, "characters in a row", place)
            row_lines.append(line)
            yield line

    reader = csv.reader(lines(), delimiter=separator, skipinitialspace=True)
    try:
        for fields in reader:
            if len(row_lines) > 1:
                # A stray quote swallows the rows that follow, and only a strict reading notices.
                next(csv.reader(row_lines, reader.dialect, strict=True))
            if any(fields) and (cells := _cells(fields)):
                size.add(Place(None, number), cells)
                yield number, cells, len(fields)
            number, row_length = number + 1, 0
            row_lines.clear()
    except csv.Error:
        too_long = f"a cell has over {limits.LONGEST_CELL:,} characters, or {_BROKEN_QUOTE}"
        problem = too_long if row_length > csv.field_size_limit() else _BROKEN_QUOTE
        raise refusal([(Place(None, number), problem)]) from None


def _cells(fields: list[str]) -> Cells:
    texts = (_unwrapped(text) if text[:1] == "=" else text for text in map(str.strip, fields))
    return {column: text for column, text in enumerate(texts, 1) if text}


def _unwrapped(text: str) -> str:
    return kept[1].strip() if (kept := _KEPT_AS_TEXT.fullmatch(text)) else text
