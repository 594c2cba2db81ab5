"""Streams replies as CSV, for spreadsheets."""

import asyncio
import csv
import io
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Sequence
from typing import Annotated, Any

from fastapi import Query
from fastapi.responses import StreamingResponse
from pydantic import BaseModel

from rackweave.domain.common.pages import Page, PageRequest
from rackweave.sheets import columns, formulas

_ROWS_AT_A_TIME = 500

Bom = Annotated[
    bool, Query(description="Begin with the byte order mark that tells Excel that it is UTF-8.")
]


class CsvResponse(StreamingResponse):
    media_type = "text/csv"


async def of_pages(
    name: str,
    model: type[BaseModel],
    read: Callable[[PageRequest], Awaitable[Page[Any]]],
    bom: bool,
    labels: Sequence[str] = (),
) -> CsvResponse:
    """Streams a whole list a page at a time, with no transaction open between pages.

    Each of the model's fields has a column. The nested field `a.b` is headed `a_b`.
    """
    paths = [*columns.of(model), *map(columns.of_label, labels)]

    def rows(batch: Iterable[BaseModel]) -> str:
        items = (item.model_dump(mode="json") for item in batch)
        # Text is always quoted, or a spreadsheet that splits at `;` could start a cell in it.
        return _lines(([_cell(i, path) for path in paths] for i in items), csv.QUOTE_NONNUMERIC)

    async def text(page: Page[Any]) -> AsyncIterator[str]:
        # Headings need no escaping: each starts with a field's name, and has no separator.
        headings = _lines([map(columns.heading, paths)], csv.QUOTE_MINIMAL)
        yield f"\N{BYTE ORDER MARK}{headings}" if bom else headings
        yield await asyncio.to_thread(rows, page.items)
        while page.next_cursor is not None:
            page = await read(PageRequest(_ROWS_AT_A_TIME, page.next_cursor))
            yield await asyncio.to_thread(rows, page.items)

    # Read the first page before the reply begins, so that a refusal still gets its status code.
    first = await read(PageRequest(_ROWS_AT_A_TIME, None))
    headers = {"Content-Disposition": f'attachment; filename="{name}.csv"'}
    return CsvResponse(text(first), headers=headers)


def _cell(value: Any, path: columns.Path) -> str | float:
    for name in path:
        value = value.get(name) if value else None
    if value is None:
        return ""
    if isinstance(value, int | float) and not isinstance(value, bool):
        return value
    return formulas.escape(value if isinstance(value, str) else _text(value))


def _text(value: Any) -> str:
    if isinstance(value, dict):
        return " ".join(f"{name}={_text(item)}" for name, item in value.items())
    if isinstance(value, list):
        return " ".join(map(_text, value))
    return "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


def _lines(rows: Iterable[Iterable[str | float]], quoting: Any) -> str:
    buffer = io.StringIO()
    csv.writer(buffer, quoting=quoting).writerows(rows)
    return buffer.getvalue()
