"""Finding the row of headings, and turning a heading into a key."""

import re
import unicodedata
from collections.abc import Iterable
from itertools import islice

from rackweave.sheets.grid import Cells

SERIAL, NAME = "serial", "name"
ROWS_SEARCHED = 50

_SERIAL = re.compile(r"(device)?(serial(number|num|no|nr)?|sn)")
_NAME = re.compile(r"(device)?name")
# AssetTag and AssetID, but not NVMe, PCIe or GiB.
_HUMP = re.compile(r"(?<=[a-z]{2})(?=[A-Z][A-Za-z])")


def snake_case(heading: str) -> str:
    """Accents are dropped. Letters with no Latin form stay, for the caller to refuse."""
    if heading.isalnum():
        heading = _HUMP.sub(" ", heading)
    parts = unicodedata.normalize("NFKD", heading).casefold()
    plain = "".join(c for c in parts if unicodedata.category(c) not in ("Mn", "Cf"))
    return "_".join(re.findall(r"[^\W_]+", plain))


def identifiers(cells: Cells) -> dict[int, str]:
    """The columns that would say which device a row is about, if these were the headings."""
    words = {at: snake_case(text).replace("_", "") for at, text in cells.items() if len(text) < 40}
    found = {at: SERIAL for at, word in words.items() if _SERIAL.fullmatch(word)}
    found |= {at: NAME for at, word in words.items() if _NAME.fullmatch(word)}
    # Beside either of those, "Device" more often holds a model.
    return found or {at: NAME for at, word in words.items() if word == "device"}


def find(rows: Iterable[tuple[int, Cells]]) -> tuple[int, Cells] | None:
    """The fullest row that names an identifier, since a title block may have a "Name:" too."""
    candidates = [row for row in islice(rows, ROWS_SEARCHED) if identifiers(row[1])]
    return max(candidates, key=_fullness, default=None)


def _fullness(row: tuple[int, Cells]) -> tuple[int, int]:
    return sum(not text.endswith(":") for text in row[1].values()), len(row[1])
