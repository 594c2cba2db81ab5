"""The connection pool, and running a function as one transaction."""

import fcntl
import threading
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import Any, Concatenate, Literal, ParamSpec, TypeVar

import sqlalchemy as sa
from pydantic_core import from_json, to_json
from sqlalchemy import exc

from rackweave.domain.errors import Code, Refusal
from rackweave.store import failures, postgresql, tables
from rackweave.store.outbox import RECONCILER
from rackweave.store.transaction import Stale, Tx

P = ParamSpec("P")
R = TypeVar("R")
Mode = Literal["read", "write", "autocommit"]

_MOST_CONNECTIONS = 21  # On PostgreSQL, one of them only listens to the other servers.
_MOST_ATTEMPTS = 100
_LONGEST_RACE_SECONDS = 30
# After a lost race, the next attempt's own checks find the cause. More failures mean a bug.
_MOST_CONSTRAINT_FAILURES = 3
_LOST_RACES = ("40P01", "55P03")  # A deadlock, and a time-out while waiting for a lock.
_POSTGRESQL_ISOLATION = {"read": "REPEATABLE READ", "autocommit": "AUTOCOMMIT"}
# A writer locks at once, because a reader that later writes fails if it meets another writer.
_SQLITE_BEGIN = {"read": "BEGIN", "write": "BEGIN IMMEDIATE"}


class Database:
    """A connection pool whose read and write methods call `work(tx, *args, **kwargs)`.

    `work` is called again if it loses a race, so it must change nothing except through `tx`.
    """

    def __init__(
        self,
        url: str,
        publish: Callable[[Collection[str]], None] = lambda _: None,
        lease_seconds: float = 30,
    ) -> None:
        self.engine = _engine(url, lease_seconds)
        self.is_sqlite = self.engine.dialect.name == "sqlite"
        self._publish = publish
        # This lock only adds fairness: SQLite's own waiting can starve a writer for seconds.
        self._writer_lock: AbstractContextManager[Any] = (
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
        return self._run("read", lambda tx: work(tx, *args, **kwargs))

    def write(self, work: Callable[Concatenate[Tx, P], R], *args: P.args, **kwargs: P.kwargs) -> R:
        """Run `work` in one transaction, and commit."""
        with self._writer_lock:
            return self._run("write", lambda tx: work(tx, *args, **kwargs))

    def read_autocommit(
        self, work: Callable[Concatenate[Tx, P], R], *args: P.args, **kwargs: P.kwargs
    ) -> R:
        """A cheaper `read`, for `work` whose queries need not share one snapshot."""
        return self._run("autocommit", lambda tx: work(tx, *args, **kwargs))

    def write_autocommit(
        self, work: Callable[Concatenate[Tx, P], R], *args: P.args, **kwargs: P.kwargs
    ) -> R:
        """A cheaper `write`, for `work` that is a single statement and is safe to repeat."""
        with self._writer_lock:
            return self._run("autocommit", lambda tx: work(tx, *args, **kwargs))

    def _run(self, mode: Mode, work: Callable[[Tx], R]) -> R:
        constraint_failures = 0
        give_up_at = time.monotonic() + _LONGEST_RACE_SECONDS
        for _ in range(_MOST_ATTEMPTS):
            if time.monotonic() > give_up_at:
                break
            try:
                return self._attempt(mode, work)
            except Stale:
                continue
            except exc.IntegrityError:
                constraint_failures += 1
                if constraint_failures > _MOST_CONSTRAINT_FAILURES:
                    raise
        raise Refusal(Code.UNAVAILABLE, "too many requests are competing; try again")

    def _attempt(self, mode: Mode, work: Callable[[Tx], R]) -> R:
        with _translating_errors(), self.engine.connect() as connection:
            try:
                self._begin(connection, mode)
                result = work(tx := Tx(connection))
                tx.write_events()
            except exc.DBAPIError as error:
                if error.connection_invalidated and not isinstance(error.orig, postgresql.NoReply):
                    raise Stale("the connection was lost, and nothing was committed") from error
                if failures.needs_new_connection(error):
                    connection.invalidate()
                    self.engine.dispose()
                raise
            connection.commit()
        if tx.fabrics_with_work:
            tx.announce(RECONCILER)
        if tx.topics:
            self._publish(tx.topics)
        return result

    def _begin(self, connection: sa.Connection, mode: Mode) -> None:
        if self.is_sqlite and mode in _SQLITE_BEGIN:
            connection.exec_driver_sql(_SQLITE_BEGIN[mode])
        elif not self.is_sqlite and mode in _POSTGRESQL_ISOLATION:
            connection.execution_options(isolation_level=_POSTGRESQL_ISOLATION[mode])
            if mode == "read":
                connection.execute(postgresql.FOR_LISTS)

    @contextmanager
    def connect(self) -> Iterator[sa.Connection]:
        """Open a connection that is discarded after use, so the caller may change its settings."""
        with _translating_errors(), self.engine.connect() as connection:
            try:
                yield connection
            finally:
                connection.invalidate()

    @contextmanager
    def served(self) -> Iterator[None]:
        """Lock a SQLite database to this server, since SQLite cannot notify a second one."""
        if not self.is_sqlite:
            yield
            return
        with self.connect():  # Raises the usual error if the file cannot be opened.
            path = Path(str(self.engine.url.database)).resolve()
        with path.with_name(f"{path.name}-server").open("a") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                why = f"another server is using {path}; stop it, or give both one PostgreSQL"
                raise Refusal(Code.IN_USE, why) from None
            yield

    def close(self) -> None:
        self.engine.dispose()


@contextmanager
def _translating_errors() -> Iterator[None]:
    try:
        yield
    except exc.SQLAlchemyError as error:
        if failures.code_of(error) in _LOST_RACES:
            raise Stale("a lock was not granted") from error
        if failures.is_unavailable(error):
            raise failures.unavailable(error) from error
        raise


def ping(tx: Tx) -> None:
    """Check that the database accepts writes. A read-only PostgreSQL refuses this empty lock."""
    tx.run(sa.select(tables.fabrics.c.id).where(sa.false()).with_for_update())


def _engine(text: str, lease_seconds: float) -> sa.Engine:
    try:
        url = sa.make_url(text)
    except (exc.ArgumentError, ValueError):
        url = sa.make_url("unknown://")
    options: dict[str, Any] = {
        "hide_parameters": True,  # Parameters would put token digests and user text in the log.
        "pool_size": _MOST_CONNECTIONS,
        "max_overflow": 0,
        "pool_use_lifo": True,  # A quiet server then keeps using the same few connections.
        "query_cache_size": 2000,
        "enable_from_linting": False,  # It takes a join with a one-row subquery for a mistake.
        "json_serializer": lambda value: to_json(value).decode(),
        "json_deserializer": from_json,
    }
    if url.get_backend_name() in ("postgresql", "postgres"):
        return postgresql.engine(url, lease_seconds, **options)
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
