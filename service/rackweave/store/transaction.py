"""One database transaction."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from typing import Any, TypeAlias

import psycopg
import sqlalchemy as sa
from sqlalchemy import exc

from rackweave.domain.errors import Refusal
from rackweave.store import fan_out, postgresql, tables
from rackweave.store.outbox import Outbox

Row: TypeAlias = sa.Row[*tuple[Any, ...]]
Query: TypeAlias = sa.Select[*tuple[Any, ...]]

_LOCK_ADMISSION = sa.select(sa.func.pg_advisory_xact_lock(int.from_bytes(b"rw-admit")))
_INSERT_EVENT = tables.events.insert().inline()


class Stale(Exception):
    """Raised when a transaction loses a race with another. `Database` then runs it again."""


class Tx(Outbox):
    """Runs statements for the modules in `store/queries/`. Use cases only pass it on to them.

    Take locks in this order: sweep, admission, user's job, fabric, fabric lease, composition,
    agent. On SQLite a writer holds the whole database, so there the locks do nothing.
    """

    def __init__(self, connection: sa.Connection) -> None:
        super().__init__()
        self.connection = connection
        self.is_sqlite = connection.dialect.name == "sqlite"

    def all(self, query: sa.Executable, /, **parameters: Any) -> Sequence[Row]:
        return self.connection.execute(query, parameters).all()

    def first(self, query: sa.Executable, /, **parameters: Any) -> Row | None:
        return self.connection.execute(query, parameters).first()

    def one(self, query: sa.Executable, /, **parameters: Any) -> Row:
        return self.connection.execute(query, parameters).one()

    def scalars(self, query: sa.Executable, /, **parameters: Any) -> list[Any]:
        """The first column of each row."""
        return [row[0] for row in self.all(query, **parameters)]

    def run(self, statement: sa.Executable, /, **parameters: Any) -> int:
        """Run a statement, and return the number of rows that it changed."""
        return self.connection.execute(statement, parameters).rowcount

    def run_many(self, statement: sa.Executable, parameters: Sequence[Mapping[str, Any]]) -> None:
        """Run the statement once for each set of parameters, in one round trip."""
        if parameters:
            self.connection.execute(statement, parameters)

    def all_of(self, *queries: Query, **parameters: Any) -> list[Sequence[Sequence[Any]]]:
        """Run the queries in order, in one round trip, and return the rows of each.

        The parameters must be strings, numbers, or lists of strings.
        """
        if self.is_sqlite:
            return [self.all(query, **parameters) for query in queries]
        with self._pipeline() as driver:
            fetches = [postgresql.send(driver, query, parameters) for query in queries]
        return [fetch() for fetch in fetches]

    @contextmanager
    def batch(self) -> Iterator[None]:
        """Send the block's statements, and the pending events, in one round trip.

        The statements return no rows or row count. An error may be raised as late as the end.
        """
        with nullcontext() if self.is_sqlite else self._pipeline():
            yield
            self.write_events()

    @contextmanager
    def _pipeline(self) -> Iterator[psycopg.Connection[Any]]:
        """psycopg's pipeline mode, with its errors raised as SQLAlchemy's."""
        if not self.connection.in_transaction():
            self.connection.begin()
        driver: Any = self.connection.connection.dbapi_connection
        try:
            with driver.pipeline():
                yield driver
        except psycopg.Error as error:
            if is_lost := driver.closed:
                self.connection.invalidate()
            raise exc.DBAPIError.instance(
                None, None, error, psycopg.Error, connection_invalidated=is_lost
            ) from error

    def lock_admission(self) -> None:
        """Take the site-wide lock that serialises quota checks and queue decisions."""
        if not self.is_sqlite:
            self.run(_LOCK_ADMISSION)

    @contextmanager
    def savepoint(self, *, keep: bool) -> Iterator[None]:
        """Roll back the block's changes if it raises `Refusal`, or always if `keep` is false."""
        outbox = (
            list(self.events),
            list(self.messages),
            set(self.topics),
            set(self.fabrics_with_work),
        )
        savepoint = self.connection.begin_nested()
        try:
            yield
        except Refusal:
            savepoint.rollback()
            self.events, self.messages, self.topics, self.fabrics_with_work = outbox
            raise
        if keep:
            savepoint.commit()
        else:
            savepoint.rollback()
            self.events, self.messages, self.topics, self.fabrics_with_work = outbox

    def write_events(self) -> None:
        """Write the pending events, and the notifications that go with them."""
        self.run_many(_INSERT_EVENT, self.events)
        for message in self.messages:
            self.connection.execute(*fan_out.statement(message))
        self.events, self.messages = [], []
