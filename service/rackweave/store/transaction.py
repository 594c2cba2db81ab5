"""One transaction, with the few statements that every table needs."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from typing import Any, TypeAlias

import sqlalchemy as sa

Row: TypeAlias = sa.Row[*tuple[Any, ...]]
Query: TypeAlias = sa.Select[*tuple[Any, ...]]

_ADMISSION = int.from_bytes(b"rw-admit")


class Stale(Exception):
    """What this transaction read has changed under it. It is run again from the start."""


class Tx:
    def __init__(self, connection: sa.Connection) -> None:
        self._connection = connection
        self.now = datetime.now(UTC)
        self.topics: set[str] = set()

    def announce(self, topic: str) -> None:
        """Wake whoever waits on `topic`. Only after the commit, or they could look too early."""
        self.topics.add(topic)

    def all(self, query: sa.Executable) -> Sequence[Row]:
        return self._connection.execute(query).all()

    def first(self, query: sa.Executable) -> Row | None:
        return self._connection.execute(query).first()

    def one(self, query: sa.Executable) -> Row:
        return self._connection.execute(query).one()

    def run(self, statement: sa.Executable) -> int:
        """Return how many rows it touched."""
        return self._connection.execute(statement).rowcount

    def get(self, table: sa.Table, key: str) -> Row | None:
        return self.first(table.select().where(_key(table) == key))

    def lock(self, table: sa.Table, key: str) -> Row:
        """Read a row, and hold it until the end.

        The order is sweep, admission, fabric, lease, composition, benchmark. On SQLite a writer
        already holds the whole database.
        """
        row = self.first(table.select().where(_key(table) == key).with_for_update(key_share=True))
        if row is None:
            raise Stale(f"{key} was deleted")
        return row

    def lock_admission(self) -> None:
        """Take turns, until the end, with all others who hand out devices by quota or by queue."""
        if self._connection.dialect.name == "postgresql":
            self.one(sa.select(sa.func.pg_advisory_xact_lock(_ADMISSION)))

    def insert(self, table: sa.Table, **values: Any) -> None:
        self._connection.execute(table.insert(), values)

    def insert_all(self, table: sa.Table, rows: Sequence[Mapping[str, Any]]) -> None:
        if rows:
            self._connection.execute(table.insert(), rows)

    def update(self, table: sa.Table, key: str, /, **values: Any) -> int:
        return self.run(table.update().where(_key(table) == key).values(values))

    def update_all(self, table: sa.Table, keys: Sequence[str], /, **values: Any) -> None:
        for chunk in chunks(keys):
            self.run(table.update().where(_key(table).in_(chunk)).values(values))

    def delete_all(self, table: sa.Table, keys: Sequence[str]) -> None:
        for chunk in chunks(keys):
            self.run(table.delete().where(_key(table).in_(chunk)))


def chunks(keys: Sequence[str], size: int = 5000) -> list[Sequence[str]]:
    """Both databases limit the number of parameters in a statement."""
    return [keys[start : start + size] for start in range(0, len(keys), size)]


def _key(table: sa.Table) -> sa.Column[Any]:
    (column,) = table.primary_key
    return column
