"""What the queries share: turning rows into records and back, finding by name, and paging."""

import sys
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, Generic, TypeVar

import sqlalchemy as sa
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler

from rackweave.domain.common.ids import is_id
from rackweave.domain.common.pages import PageRequest
from rackweave.store.queries import paging
from rackweave.store.records.base import Record
from rackweave.store.transaction import Query, Row, Stale, Tx

R = TypeVar("R", bound=Record)

MOST_MATCHES = 20


class Mapper(Generic[R]):
    """Loads and saves one type of record.

    A field with the name of a column of `table` is read from it and saved to it. The fields in
    `joined` are read from the given expressions. All other fields start with their defaults.
    """

    def __init__(self, record: type[R], table: sa.Table, **joined: sa.ColumnElement[Any]) -> None:
        self._record = record
        self._table = table
        (self._key,) = table.primary_key
        self._saved = table.c.keys()
        # Python matches interned keywords by address, which halves the time to make a record.
        self._names = [sys.intern(str(name)) for name in (*self._saved, *joined)]
        self.columns = [*table.c, *(column.label(None) for column in joined.values())]
        self._insert = table.insert().inline()
        self._update = table.update().where(among(self._key, "keys_"))
        self._delete = table.delete().where(among(self._key, "keys_"))

    def select(self) -> Query:
        return sa.select(*self.columns)

    def record(self, values: Sequence[Any]) -> R:
        """Make a record from one row of values, in the order of `columns`."""
        record = self._record(**dict(zip(self._names, values, strict=True)))
        record.mark_stored()
        return record

    def all(self, tx: Tx, query: sa.Executable, /, **parameters: Any) -> list[R]:
        return [self.record(row) for row in tx.all(query, **parameters)]

    def first(self, tx: Tx, query: sa.Executable, /, **parameters: Any) -> R | None:
        return next(iter(self.all(tx, query, **parameters)), None)

    def one(self, tx: Tx, query: sa.Executable, /, **parameters: Any) -> R:
        """Load a record that is known to exist. Raises `Stale` if it has since been deleted."""
        if record := self.first(tx, query, **parameters):
            return record
        raise Stale(f"a row of {self._table.name} was deleted")

    def named(self, tx: Tx, query: Query, reference: str) -> list[R]:
        """The records whose id or name is `reference`."""
        return [self.record(row) for row in named(tx, query, self._table, reference)]

    def page(self, tx: Tx, query: Query, request: PageRequest) -> tuple[list[R], str | None]:
        rows, cursor = paging.page(tx, query, self._key, request)
        return [self.record(row) for row in rows], cursor

    def save(self, tx: Tx, *records: R) -> None:
        """Insert the new records, and update the columns that have changed in the others."""
        tx.run_many(self._insert, [r.changes(self._saved) for r in records if r.stored is None])
        changes = {vars(r)[self._key.name]: r.changes(self._saved) for r in records if r.stored}
        update_rows(tx, self._update, changes)
        for record in records:
            record.mark_stored()

    def delete(self, tx: Tx, *records: R) -> None:
        if records:
            tx.run(self._delete, keys_=[vars(record)[self._key.name] for record in records])


def update_rows(tx: Tx, update: sa.Update, changes: Mapping[str, dict[str, Any]]) -> None:
    """Update each row with its own changes. `update` must select rows by `among(key, "keys_")`."""
    # Rows that change alike share one execution, and those with the same columns one statement.
    groups: dict[tuple[str, ...], dict[str, dict[str, Any]]] = defaultdict(dict)
    for key, values in changes.items():
        if values:
            alike = groups[tuple(values)].setdefault(repr(values), {"keys_": [], **values})
            alike["keys_"].append(key)
    for group in groups.values():
        tx.run_many(update, list(group.values()))


class _Among(sa.FunctionElement[bool]):
    inherit_cache = True


@compiles(_Among, "sqlite")
def _sqlite_among(element: _Among, compiler: SQLCompiler, **options: Any) -> str:
    column, texts = (compiler.process(part, **options) for part in element.clauses)
    return f"{column} IN (SELECT value FROM json_each({texts}))"


@compiles(_Among, "postgresql")
def _postgresql_among(element: _Among, compiler: SQLCompiler, **options: Any) -> str:
    column, texts = (compiler.process(part, **options) for part in element.clauses)
    return f"{column} = ANY ({texts})"


def among(column: sa.ColumnElement[Any], parameter: str) -> _Among:
    """Like `in_`, but the list of strings is one parameter, so one statement fits any length."""
    texts = sa.JSON().with_variant(sa.ARRAY(sa.Text), "postgresql")
    return _Among(column, sa.bindparam(parameter, type_=texts))


def where(query: Query, *filters: tuple[sa.ColumnElement[Any], Any]) -> Query:
    """Add a filter for each pair of a column and a value, skipping those whose value is None."""
    return query.where(*(matches(column, value) for column, value in filters if value is not None))


def matches(column: sa.ColumnElement[Any], value: Any) -> sa.ColumnElement[bool]:
    """`column = value` or, if the value is a frozenset such as a `Scope`, `column IN value`."""
    return column.in_(sorted(value)) if isinstance(value, frozenset) else column == value


def named(tx: Tx, query: Query, table: sa.Table, reference: str) -> Sequence[Row]:
    """The rows whose id or name is `reference`."""
    return tx.all(by_reference(query, table, is_id(reference)), reference=reference)


@lru_cache(maxsize=64)
def by_reference(query: Query, table: sa.Table, by_id: bool) -> Query:
    """Filter a query by the parameter `reference`: as an id if `by_id`, otherwise as a name."""
    if by_id:
        return query.where(table.c.id == sa.bindparam("reference"))
    # Ordering by the plain key could make the database walk that index instead of the name's.
    query = query.where(table.c.name == sa.bindparam("reference")).order_by(table.c.id + "")
    return query.limit(MOST_MATCHES)
