"""Replies as CSV, for spreadsheets."""

import csv
import io
from collections.abc import AsyncIterator, Iterable, Iterator
from typing import Any, get_args

from fastapi.responses import StreamingResponse
from pydantic import BaseModel

_FORMULA_SIGNS = ("=", "+", "-", "@")


class CsvResponse(StreamingResponse):
    media_type = "text/csv"


def respond(model: type[BaseModel], batches: AsyncIterator[Iterable[BaseModel]]) -> CsvResponse:
    """A column for each of the model's fields, and `a_b` for the field `b` of its field `a`."""
    paths = list(_paths(model))

    async def text() -> AsyncIterator[str]:
        yield _lines([["_".join(path) for path in paths]], csv.QUOTE_MINIMAL)
        async for batch in batches:
            items = (item.model_dump(mode="json") for item in batch)
            # Text is always quoted, or a spreadsheet that splits at `;` could start a cell in it.
            yield _lines(([_cell(i, path) for path in paths] for i in items), csv.QUOTE_NONNUMERIC)

    return CsvResponse(text())


def _paths(model: type[BaseModel]) -> Iterator[tuple[str, ...]]:
    for name, field in model.model_fields.items():
        kinds = get_args(field.annotation)
        if inner := [k for k in kinds if isinstance(k, type) and issubclass(k, BaseModel)]:
            yield from ((name, *path) for path in _paths(inner[0]))
        else:
            yield (name,)


def _cell(value: Any, path: tuple[str, ...]) -> str | float:
    for name in path:
        value = value and value[name]
    if isinstance(value, int | float) and not isinstance(value, bool):
        return value
    text = _text(value)
    return f"'{text}" if text.lstrip().startswith(_FORMULA_SIGNS) else text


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
