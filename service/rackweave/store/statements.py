"""Statements that are compiled once, and then cost only their values.

Building and compiling a statement takes SQLAlchemy several times as long as the database takes
to run it. It is still SQLAlchemy that writes the SQL, and converts values, for both databases.
"""

import re
from collections import namedtuple
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from itertools import count
from typing import Any, TypeAlias

import psycopg
import sqlalchemy as sa
from pydantic_core import from_json, to_json
from sqlalchemy.dialects.postgresql.psycopg import PGDialect_psycopg
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.types import TypeEngine, UserDefinedType

from rackweave.store.tables.columns import Moment

Row: TypeAlias = sa.Row[*tuple[Any, ...]]
Query: TypeAlias = sa.Select[*tuple[Any, ...]]
Sql: TypeAlias = Query | sa.CompoundSelect[*tuple[Any, ...]] | sa.Insert | sa.Update | sa.Delete
Values: TypeAlias = Mapping[str, Any]

POSTGRESQL = PGDialect_psycopg(paramstyle="numeric_dollar", dbapi=psycopg)  # type: ignore[no-untyped-call]
"""With parameters as libpq itself takes them."""


class _Texts(UserDefinedType[list[str]]):
    cache_ok = True
    render_bind_cast = True

    def get_col_spec(self, **_: Any) -> str:
        return "TEXT[]"


_PREFIX = "p_"  # SQLAlchemy keeps the names of columns for itself.
_TEXTS = sa.JSON().with_variant(_Texts(), "postgresql")
_ANYTHING = "*"
_numbers = count()


class Parameter(sa.BindParameter[Any]):
    """A value that is given each time. Constants go into the SQL, where the planner sees them."""

    inherit_cache = True

    def __init__(self, name: str) -> None:
        super().__init__(_PREFIX + name)


@compiles(Parameter)
def _parameter(element: Parameter, compiler: SQLCompiler, **options: Any) -> str:
    visit: Callable[..., str] = compiler.visit_bindparam
    return visit(element, **options | {"literal_binds": False})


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


def among(column: sa.ColumnElement[Any], texts: Sequence[str] | Parameter) -> _Among:
    """Like `in_`, but the list is one value: any length fits, and fits the same statement."""
    return _Among(column, sa.type_coerce(texts, _TEXTS))


class Statement:
    def __init__(self, sql: Sql) -> None:
        self._sql = sql
        self._forms: dict[str, Compiled] = {}
        # From its text, since that alone is sure to name all that a join compares.
        text = str(sql.compile(dialect=POSTGRESQL)).replace('"', "")
        self.locks = "FOR NO KEY UPDATE" in text or "pg_advisory_xact_lock" in text
        self.reads, self.changes = _footprint(sql, text)

    def form_for(self, dialect: sa.Dialect) -> "Compiled":
        if dialect.name not in self._forms:
            self._forms[dialect.name] = Compiled(self._sql, dialect)
        return self._forms[dialect.name]


def _footprint(sql: Sql, text: str) -> tuple[frozenset[str], frozenset[str]]:
    """The tables and columns that it reads, and those that it changes."""
    columns = re.findall(r"\b([a-z_]+?)(?:_\d+)?\.(\w+)", text)
    reads = {_ANYTHING, *(table for table, _ in columns), *map(".".join, columns)}
    changes = set()
    if isinstance(sql, sa.Delete):
        changes = {_ANYTHING}  # It may cascade.
    elif isinstance(sql, sa.Insert):
        changes = {sql.table.description}
    elif isinstance(sql, sa.Update):
        changes = {f"{sql.table.description}.{name}" for name in re.findall(r"(\w+)=", text)}
    return frozenset(reads), frozenset(changes)


class Compiled:
    def __init__(self, sql: Sql, dialect: sa.Dialect) -> None:
        compiled = sql.compile(dialect=dialect, compile_kwargs={"literal_binds": True})
        assert isinstance(compiled, SQLCompiler)
        self.name = b"rw%d" % next(_numbers)
        self.text = compiled.string
        binds = [compiled.binds[name] for name in compiled.positiontup or ()]
        self._inputs = [
            (bind.key.removeprefix(_PREFIX), _writer(bind.type, dialect)) for bind in binds
        ]
        self.make_row = _row_maker(sql.exported_columns, dialect)

    def arguments(self, values: Values) -> list[Any]:
        return [
            values[name] if convert is None else convert(values[name])
            for name, convert in self._inputs
        ]


def _row_maker(
    columns: sa.ColumnCollection[Any, Any], dialect: sa.Dialect
) -> Callable[[Iterable[Any]], Row]:
    """A named tuple serves for all that is asked of SQLAlchemy's own rows."""
    define: Callable[..., Any] = namedtuple
    make: Callable[[Iterable[Any]], Row] = partial(
        tuple.__new__, define("Row", columns.keys(), rename=True)
    )
    conversions = [
        (index, convert)
        for index, column in enumerate(columns)
        if (convert := _reader(column.type, dialect))
    ]

    def converted(raw: Iterable[Any]) -> Row:
        cells = list(raw)
        for index, convert in conversions:
            if cells[index] is not None:
                cells[index] = convert(cells[index])
        return make(cells)

    return converted if conversions else make


def _writer(kind: TypeEngine[Any], dialect: sa.Dialect) -> Callable[[Any], Any] | None:
    kind = kind.dialect_impl(dialect)
    if isinstance(kind, sa.JSON) and kind.none_as_null:
        return lambda value: None if value is None else to_json(value).decode()
    return kind.bind_processor(dialect)


def _reader(kind: TypeEngine[Any], dialect: sa.Dialect) -> Callable[[Any], Any] | None:
    if isinstance(kind, sa.JSON):
        return from_json  # From its text, in a tenth of the time.
    if isinstance(kind, sa.Double):
        return None  # Both drivers give floats.
    if isinstance(kind, Moment) and dialect is POSTGRESQL:
        return None  # Its sessions are in UTC.
    return kind.dialect_impl(dialect).result_processor(dialect, None)
