"""Copying a whole database to a backup file, and back into an empty one of either engine.

Both read the schema from the database itself, because the definitions in `store/tables/` would not
fit a backup that was made at another revision.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from sqlalchemy import exc
from sqlalchemy.dialects.postgresql import REGCLASS

from rackweave import __version__
from rackweave.domain.errors import Code, Refusal
from rackweave.store import migrate, postgresql, tables
from rackweave.store.backup import backup_file
from rackweave.store.backup.backup_file import Entry, Header, TableStart
from rackweave.store.database import Database
from rackweave.store.transaction import Tx

# Keep batches small, because a row may hold a whole benchmark result.
_ROWS_AT_A_TIME = 200


@dataclass(frozen=True)
class Contents:
    header: Header
    rows: dict[str, int]
    """The number of rows in each table."""


def save(database: Database, path: Path) -> Contents:
    with _snapshot(database) as connection:
        if (revision := migrate.revision_of(connection)) is None:
            raise _no_database(database)
        header = Header(revision=revision, release=__version__, made_at=datetime.now(UTC))
        rows = {}
        with backup_file.writing(path, header) as write:
            for table in _reflect(connection).values():
                write(TableStart(table=table.name, columns=table.c.keys()))
                rows[table.name] = 0
                for row in _read(connection, table):
                    write(row)
                    rows[table.name] += 1
    return Contents(header, rows)


def is_of_this_release(database: Database) -> bool:
    """Whether the database exists and has our schema. One of another release can be saved too."""
    if _has_no_file(database):
        return False
    with database.connect() as connection:
        return migrate.revision_of(connection) == migrate.revisions()[-1]


def check(path: Path) -> Contents:
    """Read a whole backup, and refuse it if it could not be restored."""
    header, rows, name = backup_file.header(path), {}, ""
    if header.revision not in migrate.revisions():
        raise backup_file.too_new(path, f"{header.release}, format {header.revision}")
    for entry in backup_file.entries(path):
        if isinstance(entry, TableStart):
            name = entry.table
            rows[name] = 0
        else:
            rows[name] += 1
    return Contents(header, rows)


def load(database: Database, path: Path, finish: Callable[[Tx], None]) -> list[str]:
    """Restore a backup, migrate it and call `finish`, all in one transaction.

    Returns the names of the backup's tables that were skipped, as not part of our schema.
    """
    with migrate.changing_schema(database) as connection:
        _clear(connection, database)
        left_out = fill(connection, path)
        migrate.advance(connection)
        finish(tx := Tx(connection))
        tx.write_events()
    return left_out


def fill(connection: sa.Connection, path: Path) -> list[str]:
    """Create the backup's schema revision and load its rows. Return the skipped tables' names."""
    others = sa.inspect(connection).get_table_names()
    migrate.advance(connection, backup_file.header(path).revision)
    ours = {name: table for name, table in _reflect(connection).items() if name not in others}
    for table in reversed(ours.values()):
        connection.execute(table.delete())  # Rows that a migration inserted are in the backup too.
    left_out = set()
    for start, rows in _batches(backup_file.entries(path)):
        if start.table in ours:
            _write(connection, ours[start.table], start.columns, rows)
        else:
            left_out.add(start.table)
    if connection.dialect.name == "postgresql":
        _move_sequences(connection, ours.values())
    elif stray := connection.exec_driver_sql("PRAGMA foreign_key_check").first():
        raise _cannot_restore(stray[0], f"a row refers to one that is not in {stray[2]}")
    return sorted(left_out)


@contextmanager
def _snapshot(database: Database) -> Iterator[sa.Connection]:
    """Open a consistent snapshot of the database. It blocks migrations, but not requests."""
    if _has_no_file(database):
        raise _no_database(database)  # Connecting would make one.
    with database.connect() as connection:
        if database.is_sqlite:
            connection.exec_driver_sql("BEGIN")
        else:
            quote = connection.dialect.identifier_preparer.quote
            names = sa.inspect(connection).get_table_names()
            connection.rollback()
            connection.execution_options(isolation_level="REPEATABLE READ")
            postgresql.allow_long_work(connection)
            # Lock first, since a table that a migration rewrites looks empty in older snapshots.
            for name in sorted(names):
                connection.exec_driver_sql(f"LOCK TABLE {quote(name)} IN ACCESS SHARE MODE")
        yield connection


def _has_no_file(database: Database) -> bool:
    return database.is_sqlite and not Path(str(database.engine.url.database)).is_file()


def _no_database(database: Database) -> Refusal:
    hint = "set RACKWEAVE_DATABASE_URL or RACKWEAVE_DATA_DIR as for the server"
    return Refusal(Code.NOT_FOUND, f"there is no Rackweave database ({database}); {hint}")


def _reflect(connection: sa.Connection) -> dict[str, sa.Table]:
    """The database's tables, each after the tables that it refers to."""
    found = sa.MetaData()
    found.reflect(connection)
    return {t.name: t for t in found.sorted_tables if t.name != migrate.VERSION_TABLE}


def _clear(connection: sa.Connection, database: Database) -> None:
    """Drop Rackweave's empty tables before a restore. Refuse a database that holds any data."""
    found = _reflect(connection)
    for table in found.values():
        if connection.execute(sa.select(1).select_from(table).limit(1)).first():
            raise Refusal(
                Code.IN_USE,
                f"the database ({database}) holds data, in {table.name}; "
                "restore into a new one, before any server has started on it",
            )
    if migrate.revision_of(connection) is not None:
        migrate.advance(connection)  # So that `drop_all` knows every table.
        tables.metadata.drop_all(connection)
        connection.exec_driver_sql(f"DROP TABLE {migrate.VERSION_TABLE}")


def _read(connection: sa.Connection, table: sa.Table) -> Iterator[list[Any]]:
    # JSON is copied as text, which keeps JSON's `null` apart from SQL's NULL.
    columns = [sa.cast(c, sa.Text) if isinstance(c.type, sa.JSON) else c for c in table.c]
    query = sa.select(*columns).order_by(*table.primary_key)
    with connection.execute(query.execution_options(yield_per=_ROWS_AT_A_TIME)) as rows:
        for row in rows:
            yield [_in_utc(v).isoformat() if isinstance(v, datetime) else v for v in row]


def _in_utc(moment: datetime) -> datetime:
    return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)


def _batches(entries: Iterable[Entry]) -> Iterator[tuple[TableStart, list[list[Any]]]]:
    start = TableStart(table="", columns=[])
    rows: list[list[Any]] = []
    for entry in entries:
        if rows and (isinstance(entry, TableStart) or len(rows) == _ROWS_AT_A_TIME):
            yield start, rows
            rows = []
        if isinstance(entry, TableStart):
            start = entry
        else:
            rows.append(entry)
    if rows:
        yield start, rows


def _write(
    connection: sa.Connection, table: sa.Table, names: list[str], rows: list[list[Any]]
) -> None:
    if unknown := set(names) - set(table.c.keys()):
        raise _cannot_restore(table.name, f"it has no column {min(unknown)}")
    kinds = {name: table.c[name].type for name in names}
    target = sa.table(
        table.name,
        *(sa.column(n, None if isinstance(kind, sa.JSON) else kind) for n, kind in kinds.items()),
    )
    moments = [name for name, kind in kinds.items() if isinstance(kind, sa.DateTime)]
    records = [dict(zip(names, row, strict=True)) for row in rows]
    try:
        for record in records:
            for name in moments:
                record[name] = record[name] and _in_utc(datetime.fromisoformat(record[name]))
        connection.execute(target.insert(), records)
    except (exc.IntegrityError, exc.DataError) as error:
        # Only the first line, since the others quote the row.
        raise _cannot_restore(table.name, str(error.orig).partition("\n")[0]) from None
    except (ValueError, TypeError):
        raise _cannot_restore(table.name, "a value is not of its column's type") from None


def _cannot_restore(table: str, why: str) -> Refusal:
    return Refusal(Code.INVALID_REQUEST, f"the backup's table {table} cannot be restored: {why}")


def _move_sequences(connection: sa.Connection, filled: Iterable[sa.Table]) -> None:
    """Move PostgreSQL's sequences past the restored keys. SQLite does that by itself."""
    for table in filled:
        if (key := table.autoincrement_column) is not None:
            sequence = sa.cast(sa.func.pg_get_serial_sequence(table.name, key.name), REGCLASS)
            connection.execute(sa.select(sa.func.setval(sequence, sa.func.max(key))))
