"""Connections, and running a piece of work as one transaction."""

import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any, Concatenate, ParamSpec, TypeVar

import sqlalchemy as sa
from sqlalchemy import exc

from rackweave.domain.errors import Code, Refusal
from rackweave.store.transaction import Stale, Tx

P = ParamSpec("P")
R = TypeVar("R")

_MOST_ATTEMPTS = 100
# A lost race is settled by the next attempt's own checks. A constraint that keeps failing is a bug.
_MOST_CONSTRAINT_FAILURES = 3
_DEADLOCK = "40P01"


class Database:
    def __init__(self, url: str, publish: Callable[[Iterable[str]], None] = lambda _: None) -> None:
        self.engine = _engine(url)
        self.is_sqlite = self.engine.dialect.name == "sqlite"
        self._publish = publish
        # For fairness only: SQLite's own waiting polls, and can starve a writer for seconds.
        self._turn: AbstractContextManager[Any] = (
            threading.Lock() if self.is_sqlite else nullcontext()
        )

    def __str__(self) -> str:
        url = self.engine.url
        return (
            f"SQLite, {url.database}"
            if self.is_sqlite
            else f"PostgreSQL, {url.database} on {url.host}"
        )

    def read(self, work: Callable[Concatenate[Tx, P], R], *args: P.args, **kwargs: P.kwargs) -> R:
        """Run `work` on one consistent snapshot."""
        with self.connect() as connection:
            if self.is_sqlite:
                connection.exec_driver_sql("BEGIN")
            else:
                connection.execution_options(isolation_level="REPEATABLE READ")
            return work(Tx(connection), *args, **kwargs)

    def write(self, work: Callable[Concatenate[Tx, P], R], *args: P.args, **kwargs: P.kwargs) -> R:
        """Run `work` and commit. It is run again if it loses a race, so it must only use `tx`."""
        constraint_failures = 0
        for _ in range(_MOST_ATTEMPTS):
            try:
                with self._turn, self.connect() as connection:
                    if self.is_sqlite:
                        # A reader that turns writer fails at once when it meets another writer.
                        connection.exec_driver_sql("BEGIN IMMEDIATE")
                    tx = Tx(connection)
                    result = work(tx, *args, **kwargs)
                    connection.commit()
            except Stale:
                continue
            except exc.IntegrityError:
                constraint_failures += 1
                if constraint_failures > _MOST_CONSTRAINT_FAILURES:
                    raise
            else:
                self._publish(tx.topics)
                return result
        raise Refusal(Code.UNAVAILABLE, "too many requests are competing; try again")

    @contextmanager
    def connect(self) -> Iterator[sa.Connection]:
        try:
            with self.engine.connect() as connection:
                yield connection
        except (
            exc.OperationalError,
            exc.InterfaceError,
            exc.InternalError,
            exc.TimeoutError,
        ) as error:
            if getattr(getattr(error, "orig", None), "sqlstate", None) == _DEADLOCK:
                raise Stale("deadlock") from error
            raise Refusal(Code.UNAVAILABLE, "the database is not answering") from error

    def close(self) -> None:
        self.engine.dispose()


def ping(tx: Tx) -> None:
    tx.one(sa.select(1))


def _engine(text: str) -> sa.Engine:
    try:
        url = sa.make_url(text)
    except (exc.ArgumentError, ValueError):
        url = sa.make_url("unknown://")
    # Parameters would put tokens' digests and users' text into logged errors.
    options: dict[str, Any] = {"hide_parameters": True, "pool_size": 10, "max_overflow": 20}
    if url.get_backend_name() in ("postgresql", "postgres"):
        url = url.set(drivername="postgresql+psycopg")
        engine = sa.create_engine(url, connect_args={"connect_timeout": 5}, **options)

        @sa.event.listens_for(engine, "connect")
        def limit(connection: Any, _: Any) -> None:
            # A server that freezes inside a transaction must not keep its locks for ever.
            connection.execute("SET idle_in_transaction_session_timeout = '20s'")
            connection.commit()

        return engine
    if url.get_backend_name() != "sqlite" or url.database in (None, "", ":memory:"):
        raise Refusal(
            Code.INVALID_REQUEST,
            "RACKWEAVE_DATABASE_URL must be postgresql://USER:PASSWORD@HOST/NAME or sqlite:///FILE",
        )
    # With no isolation level the driver begins no transaction of its own; `Database` does.
    engine = sa.create_engine(url, connect_args={"timeout": 30, "isolation_level": None}, **options)

    @sa.event.listens_for(engine, "connect")
    def prepare(connection: Any, _: Any) -> None:
        connection.execute("PRAGMA journal_mode = WAL")
        connection.execute("PRAGMA foreign_keys = ON")

    return engine
