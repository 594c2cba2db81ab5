"""Finding the row of headings, and turning a heading into a key."""

import re
import unicodedata
from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

from rackweave.sheets.grid import Cells

SERIAL, NAME = "serial", "name"
ROWS_SEARCHED = 50

_SERIAL = re.compile(r"(device)?(serial(number|num|no|nr)?|sn)")
_NAME = re.compile(r"(device)?name")
# AssetTag and AssetID, but not NVMe, PCIe or GiB.
_HUMP = re.compile(r"(?<=[a-z]{2})(?=[A-Z][A-Za-z])")


class Table(NamedTuple):
    top: int
    headings: Cells
    body: dict[int, Cells]


def snake_case(heading: str) -> str:
    """Accents are dropped. Letters with no Latin form stay, for the caller to refuse."""
    if heading.isalnum():
        heading = _HUMP.sub(" ", heading)
    if not heading.isascii():
        parts = unicodedata.normalize("NFKD", heading)
        heading = "".join(c for c in parts if unicodedata.category(c) not in ("Mn", "Cf"))
    return "_".join(re.findall(r"[^\W_]+", heading.casefold()))


def identifiers(cells: Cells) -> dict[int, str]:
    """The columns that would say which device a row is about, if these were the headings."""
    words = {at: snake_case(text).replace("_", "") for at, text in cells.items() if len(text) < 40}
    found = {at: SERIAL for at, word in words.items() if _SERIAL.fullmatch(word)}
    found |= {at: NAME for at, word in words.items() if _NAME.fullmatch(word)}
    # Beside either of those, "Device" more often holds a model.
    return found or {at: NAME for at, word in words.items() if word == "device"}


def find(rows: Iterable[tuple[int, Cells]]) -> tuple[int, Cells] | None:
    """The fullest row that names an identifier, since a title block may have a "Name:" too."""
    best = None
    for row in islice(rows, ROWS_SEARCHED):
        if identifiers(row[1]) and (best is None or _outranks(row[1], best[1])):
            best = row
    return best


def tables(rows: dict[int, Cells]) -> list[Table]:
    """One may follow another, such as the drives' below the GPUs', with headings of its own."""
    if (main := find(rows.items())) is None:
        return []
    columns, found = identifiers(main[1]), list[Table]()
    for number, cells in rows.items():
        # Among the values, "SN" may be someone's initials, but it is no device's serial.
        telling = (at for at in (cells if number < main[0] else columns) if at in cells)
        words = {at: cells[at] for at in telling if not cells[at].endswith(":")}
        if number == main[0] or (len(cells) > 1 and identifiers(words)):
            found.append(Table(number, cells, {}))
        elif found:
            found[-1].body[number] = cells
    return [table for table in found if table.body or table.top == main[0]]


def _outranks(cells: Cells, above: Cells) -> bool:
    """Not if it is a device's row, which shows by a digit under the name or the serial."""
    columns = (at for at in identifiers(above) if not above[at].endswith(":"))
    is_a_device = any(re.search(r"\d", cells.get(at, "")) for at in columns)
    return _fullness(cells) > _fullness(above) and not is_a_device


def _fullness(cells: Cells) -> tuple[int, int]:
    return sum(not text.endswith(":") for text in cells.values()), len(cells)
