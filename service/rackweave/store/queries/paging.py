"""Reading a list a page at a time."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

import sqlalchemy as sa

from rackweave.domain.common.ids import is_id
from rackweave.domain.common.pages import Order, PageRequest
from rackweave.domain.errors import Refusal
from rackweave.store.transaction import Query, Row, Tx

Item = TypeVar("Item")


def page(
    tx: Tx, query: Query, key: sa.Column[Any], request: PageRequest
) -> tuple[Sequence[Row], str | None]:
    """A page of rows, and the cursor for the next page.

    The cursor is a key and not an offset, so pages neither skip nor repeat as rows come and go.
    """
    newest = request.order is Order.NEWEST
    if request.cursor is not None:
        after = number(request.cursor) if isinstance(key.type, sa.Integer) else _id(request.cursor)
        bound = sa.literal(after, sa.BigInteger) if isinstance(after, int) else after
        query = query.where(key < bound if newest else key > bound)
    rows = tx.all(query.order_by(key.desc() if newest else key).limit(request.limit + 1))
    if len(rows) <= request.limit:
        return rows, None
    return rows[:-1], str(getattr(rows[-2], key.name))


def part(rows: Sequence[Item], request: PageRequest) -> tuple[Sequence[Item], str | None]:
    """A page of a short list that is already in memory, such as sums. Its cursor is an offset."""
    start = number(request.cursor or "0")
    ordered, end = rows[::-1] if request.order is Order.NEWEST else rows, start + request.limit
    return ordered[start:end], str(end) if len(rows) > end else None


def each(
    read: Callable[[PageRequest], tuple[Sequence[Item], str | None]], at_a_time: int
) -> Iterator[Item]:
    """Yield every item of a list, reading each page only when it is needed."""
    cursor = None
    while True:
        rows, cursor = read(PageRequest(at_a_time, cursor))
        yield from rows
        if cursor is None:
            return


def number(cursor: str) -> int:
    if not (cursor.isascii() and cursor.isdigit() and len(cursor) < 18):
        raise _bad_cursor()
    return int(cursor)


def _id(cursor: str) -> str:
    if not is_id(cursor):
        raise _bad_cursor()
    return cursor


def _bad_cursor() -> Refusal:
    return Refusal.of_field("cursor", "not a next_cursor of this list")
