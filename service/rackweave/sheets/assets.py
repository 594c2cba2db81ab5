"""Reads an asset sheet into entries: each row's serial, name and labels."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

from pydantic import TypeAdapter, ValidationError

from rackweave.domain.common.values import Name
from rackweave.domain.errors import Code, Refusal
from rackweave.domain.inventory.imports import ImportedColumn
from rackweave.domain.inventory.inventory import Device
from rackweave.sheets import columns, delimited, formulas, headings, limits
from rackweave.sheets.grid import UNCOMPUTED, Cells, Grid, Place, Problem, letter, quoted, refusal
from rackweave.sheets.headings import NAME, SERIAL, snake_case

_FABRIC, _FABRIC_ID = "fabric", "fabric_id"
DEVICE_COLUMNS = frozenset(map(columns.heading, columns.of(Device)))
_LABEL_PREFIX = columns.label_heading("")
_KEY: TypeAdapter[str] = TypeAdapter(Name)
_BREAKS = re.compile(r"[\x00-\x1f\x7f-\x9f]+")
_MISREAD_BOM = "ï»¿"  # UTF-8's byte order mark, as it looks in Windows-1252.
_OTHER_FORMATS = {
    b"\xd0\xcf\x11\xe0": "an old Excel file (.xls), or a workbook with a password",
    b"%PDF": "a PDF",
    b"\x1f\x8b": "compressed with gzip",
}


@dataclass(frozen=True, slots=True)
class Entry:
    place: Place
    serial: str
    name: str
    fabric: str
    """Empty unless the sheet is an export."""
    labels: dict[str, str]
    """The values of the row's filled cells, by label key."""
    keys: tuple[str, ...]
    """The keys of all the label columns in the row's table."""
    overflows: bool
    """The row has more cells than there are headings, so some may be in the wrong column."""


@dataclass
class Sheet:
    entries: list[Entry] = field(default_factory=list)
    columns: list[ImportedColumn] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def read(raw: bytes, worksheet: str | None = None, ignored: Collection[str] = ()) -> Sheet:
    """The content decides the format, because browsers and curl often send the wrong type."""
    sheet, grids = Sheet(), _chosen(_grids(raw), worksheet)
    skipped = {snake_case(heading) or heading: heading for heading in ignored}
    for grid in grids:
        if grid.hidden and worksheet is None:
            sheet.notes.append(f"the worksheet {quoted(grid.name or '')} is hidden, and not read")
        elif tables := headings.tables(grid.rows):
            for table in tables:
                sheet.entries += _entries(grid, table, skipped, sheet)
        elif grid.rows:
            name = quoted(grid.name or "")
            sheet.notes.append(
                f"the worksheet {name} has no serial or name column, and is not read"
            )
    if not sheet.columns:
        raise Refusal(Code.INVALID_REQUEST, _no_headings(grids))
    sheet.columns = list(dict.fromkeys(sheet.columns))  # Headings may be repeated on each page.
    if not sheet.entries:
        detail = "there are no rows below the headings (with curl, use --data-binary, not -d)"
        raise Refusal(Code.INVALID_REQUEST, detail)
    present = {snake_case(column.heading) or column.heading for column in sheet.columns}
    if absent := [heading for key, heading in skipped.items() if key not in present]:
        raise Refusal.of_field("ignore", f"there is no column {quoted(*absent)}")
    return sheet


def one_line(text: str) -> str:
    if text.isprintable():
        return text
    return " ".join(filter(None, map(str.strip, _BREAKS.split(text))))


def _grids(raw: bytes) -> list[Grid]:
    if raw.startswith(b"PK\x03\x04"):
        from rackweave.sheets import workbook  # It imports openpyxl, which is slow.

        return workbook.read(raw)
    for magic, what in _OTHER_FORMATS.items():
        if raw.startswith(magic):
            detail = f"this is {what}; save the sheet as plain xlsx or CSV"
            raise Refusal(Code.UNSUPPORTED_MEDIA_TYPE, detail)
    if re.match(rb"(\xef\xbb\xbf)?\s*(\{|\[\s*\{|<[?!a-z]|--\S+\r\nContent-)", raw, re.IGNORECASE):
        detail = "this is JSON, markup or a form; send a CSV or xlsx file as the whole body"
        raise Refusal(Code.UNSUPPORTED_MEDIA_TYPE, detail)
    return [delimited.read(raw)]


def _chosen(grids: list[Grid], worksheet: str | None) -> list[Grid]:
    if worksheet is None:
        return grids
    named = {grid.name: grid for grid in grids if grid.name}
    for name, grid in named.items():
        if name.strip().casefold() == worksheet.strip().casefold():
            return [grid]
    there = f"there are {quoted(*named)}" if named else "a CSV file has none"
    raise Refusal.of_field("worksheet", f"there is no {quoted(worksheet)}; {there}")


def _no_headings(grids: list[Grid]) -> str:
    rows = ((Place(grid.name, n), cells) for grid in grids for n, cells in grid.rows.items())
    if (first := next(rows, None)) is None:
        return "the sheet is empty"
    return (
        f"no column is headed serial or name, in the first {headings.ROWS_SEARCHED} rows; "
        f"{first[0]} has {quoted(*map(one_line, first[1].values()))}"
    )


def _entries(
    grid: Grid, table: headings.Table, skipped: Collection[str], sheet: Sheet
) -> Iterator[Entry]:
    """Yields a table's rows, and adds to `sheet.columns` how each column was used."""
    top, heads, body = table
    limits.check(len(sheet.columns) + len(heads), limits.MOST_HEADINGS, "headings")
    words = {at: snake_case(text) for at, text in heads.items()}
    is_export = _FABRIC_ID in words.values() or any(map(_exact_key, heads.values()))
    kept = {at: text for at, text in heads.items() if (words[at] or text) not in skipped}
    identifiers = headings.identifiers(kept)
    if not identifiers:
        raise Refusal.of_field("ignore", "that leaves no serial or name column")
    own = {at for at in kept if is_export and words[at] in DEVICE_COLUMNS}
    keys = {
        at: key
        for at, text in kept.items()
        if at not in identifiers and at not in own and (key := _exact_key(text) or words[at])
    }
    _check_headings(Place(grid.name, top), heads, identifiers, keys)
    sheet.columns += [
        ImportedColumn(
            worksheet=grid.name,
            column=letter(at),
            heading=one_line(heads.get(at, "")),
            matches=identifiers.get(at),
            label=keys.get(at),
        )
        for at in sorted(set(heads).union(*body.values()))
    ]
    where = {words[at]: at for at in own} | {role: at for at, role in identifiers.items()}
    used = {*keys, *(where.get(role) for role in (SERIAL, NAME, _FABRIC))}
    every_key = tuple(keys.values())
    # Some programs end every row with a separator, so blank cells past the headings count only
    # if another row is exactly as wide as the headings.
    width = grid.widths.get(top, limits.MOST_COLUMNS)
    is_even = any(grid.widths.get(number) == width for number in body)
    known = {text.casefold() for text in heads.values()}
    for number, cells in body.items():
        if sum(text.casefold() in known for text in cells.values()) > max(len(cells) / 2, 1):
            why = "looks like headings, but none of them is serial or name; rename one"
            raise refusal([(Place(grid.name, number), why)])
        texts = {at: _value(text, is_export) for at, text in cells.items() if at in used}
        serial, name, fabric = (texts.get(where.get(r, 0), "") for r in (SERIAL, NAME, _FABRIC))
        labels = {keys[at]: text for at, text in texts.items() if at in keys and text}
        overflows = (grid.widths[number] if is_even else max(cells)) > width
        yield Entry(Place(grid.name, number), serial, name, fabric, labels, every_key, overflows)


def _value(text: str, is_export: bool) -> str:
    if text == UNCOMPUTED:
        return text
    return one_line(formulas.unescape(text) if is_export else text)


def _exact_key(heading: str) -> str | None:
    """Returns KEY for an export's heading `labels.KEY`, which keeps keys such as `Rack-Row`."""
    if not heading.startswith(_LABEL_PREFIX):
        heading = heading.lower()  # In `LABELS.RACK`, the key's own letter case is lost.
    return heading.removeprefix(_LABEL_PREFIX) if heading.startswith(_LABEL_PREFIX) else None


def _check_headings(
    place: Place, heads: Cells, identifiers: dict[int, str], keys: dict[int, str]
) -> None:
    def column(at: int) -> str:
        return f"{letter(at)} ({quoted(one_line(heads[at]))})"

    problems: list[Problem] = []
    if any(text.startswith(_MISREAD_BOM) for text in heads.values()):
        why = "a spreadsheet has misread this file's letters; open the original again, as UTF-8"
        problems.append((place, why))
    for uses, verb in ((identifiers, "both give the"), (keys, "would both be the label")):
        first: dict[str, int] = {}
        for at, use in uses.items():
            if first.setdefault(use, at) != at:
                both = f"columns {column(first[use])} and {column(at)} {verb} {use[:63]}"
                problems.append((place, f"{both}; rename one"))
    for at, key in keys.items():
        try:
            _KEY.validate_python(key)
        except ValidationError:
            rule = "a label's key has up to 63 letters from a to z, digits and '_'"
            problems.append((place, f"column {column(at)}: {rule}; rename or ignore the column"))
    if problems:
        raise refusal(problems)
