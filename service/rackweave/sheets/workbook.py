"""xlsx. openpyxl is slow to import, so this module is loaded when it is first needed."""

import io
import warnings
import zipfile
from bisect import bisect_right
from contextlib import closing
from typing import Any

import openpyxl
from openpyxl.cell.read_only import ReadOnlyCell
from openpyxl.utils.escape import unescape
from openpyxl.worksheet._reader import FORMULA_TAG, WorkSheetParser

from rackweave.domain.errors import Code, Refusal
from rackweave.sheets.grid import LONGEST_CELL, UNCOMPUTED, Budget, Cells, Grid, Place
from rackweave.sheets.number_formats import shown

LARGEST_UNPACKED = 64 * 2**20

# It warns of each feature that it would lose in saving, and nothing is saved here.
warnings.filterwarnings("ignore", module=r"openpyxl\.")


def read(raw: bytes) -> list[Grid]:
    try:
        _check_archive(raw)
        # With defusedxml installed, openpyxl refuses XML entities.
        book = openpyxl.load_workbook(io.BytesIO(raw), read_only=True, keep_links=False)
        with closing(book):
            budget = Budget()
            return [_grid(sheet, budget) for sheet in book.worksheets]
    except Refusal:
        raise
    except Exception as error:  # Damage comes up as whatever the code that met it raised.
        detail = "the workbook is damaged or cut short; open it, and save it again as xlsx"
        raise Refusal(Code.MALFORMED_REQUEST, detail) from error


def _check_archive(raw: bytes) -> None:
    with zipfile.ZipFile(io.BytesIO(raw)) as archive:
        names = archive.namelist()
        # zipfile reads no more of a member than the size that it declares.
        size = sum(member.file_size for member in archive.infolist())
    if size > LARGEST_UNPACKED:
        detail = f"a workbook may unpack to at most {LARGEST_UNPACKED >> 20} MiB"
        raise Refusal(Code.BODY_TOO_LARGE, detail)
    if not any(name.startswith("xl/workbook") and name.endswith(".xml") for name in names):
        what = "an OpenDocument file (.ods)" if "content.xml" in names else "an archive, not xlsx"
        raise Refusal(Code.UNSUPPORTED_MEDIA_TYPE, f"this is {what}; save the sheet as xlsx or CSV")


class _Parser(WorkSheetParser):
    """What openpyxl's read-only mode is built on.

    That mode hides merged cells and formulas that have no result, and trusts the size that a
    worksheet declares. The full mode makes an object for every cell of a merged range.
    """

    def parse_cell(self, element: Any) -> Any:
        cell = super().parse_cell(element)
        is_empty = cell["value"] is None and element.get("t") != "str"
        if is_empty and element.find(FORMULA_TAG) is not None:
            cell["value"] = UNCOMPUTED
        return cell


def _grid(sheet: Any, budget: Budget) -> Grid:
    book, rows = sheet.parent, dict[int, Cells]()
    with sheet._get_source() as source:
        parser: Any = _Parser(
            source,
            sheet._shared_strings,
            data_only=True,
            epoch=book.epoch,
            date_formats=book._date_formats,
            timedelta_formats=book._timedelta_formats,
        )
        for number, found in parser.parse():
            if cells := {cell["column"]: text for cell in found if (text := _text(sheet, cell))}:
                budget.spend(Place(sheet.title, number), cells)
                rows[number] = cells
    # A value merged down over several rows, such as their rack, belongs to each of them.
    numbers = sorted(rows)
    for area in parser.merged_cells.mergeCell if parser.merged_cells else ():
        if text := rows.get(area.min_row, {}).get(area.min_col, ""):
            below = slice(bisect_right(numbers, area.min_row), bisect_right(numbers, area.max_row))
            for number in numbers[below]:
                budget.spend(Place(sheet.title, number), {area.min_col: text}, rows=0)
                rows[number][area.min_col] = text
    return Grid({n: rows[n] for n in numbers}, sheet.title, hidden=sheet.sheet_state != "visible")


def _text(sheet: Any, cell: dict[str, Any]) -> str:
    value = cell["value"]
    if value is None or value == UNCOMPUTED:
        return value or ""
    if isinstance(value, str):
        value = value[: 2 * LONGEST_CELL]  # Enough to be refused for.
        # Control characters are stored as _x000D_, a form that can also spell what is not text.
        return unescape(value).replace("\0", "").encode(errors="replace").decode().strip()
    return shown(value, ReadOnlyCell(sheet, **cell).number_format)
