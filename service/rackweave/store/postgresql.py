"""Connecting to PostgreSQL with explicit session settings, and detecting unsuitable poolers."""

import secrets
from collections.abc import Callable, Mapping
from functools import cache
from itertools import product
from typing import Any

import psycopg
import sqlalchemy as sa
from psycopg.abc import RV, PQGen
from sqlalchemy.sql.compiler import SQLCompiler

from rackweave.domain.errors import Code, Refusal
from rackweave.store import failures
from rackweave.store.tables.columns import EnumText, JsonOf

_Converter = tuple[int, Callable[[Any, sa.Dialect], Any]]
"""A column's index in a row, and the function that turns its value into an enum or a model."""

_DIALECT = sa.create_engine("postgresql+psycopg://").dialect
# Far longer than `lock_timeout`, so only a database that hangs takes this long to reply.
_REPLY_SECONDS = 30
_NOTICING_LOSS = {
    "connect_timeout": 5,
    "keepalives_idle": 5,
    "keepalives_interval": 2,
    "tcp_user_timeout": 15_000,
}
# The server, the database, the user and the PG* variables can each change these defaults. They
# decide how values are written, what a statement means, and how long it may take.
_SETTINGS = {
    "DateStyle": "ISO, MDY",
    "IntervalStyle": "postgres",
    "TimeZone": "UTC",
    "extra_float_digits": "1",
    "standard_conforming_strings": "on",
    "quote_all_identifiers": "off",
    "default_transaction_isolation": "read committed",
    "statement_timeout": "0",
}
# Older versions lack these two, and there SET would fail.
_LIFT_NEWER_LIMITS = (
    "SELECT set_config(name, '0', false) FROM pg_settings "
    "WHERE name IN ('idle_session_timeout', 'transaction_timeout')"
)
# A search_path that names no existing schema would leave nowhere to put the tables.
_ENSURE_SCHEMA = "SELECT set_config('search_path', 'public', false) WHERE current_schema() IS NULL"

FOR_LISTS = sa.text(
    "SELECT set_config('plan_cache_mode', 'auto', true), set_config('enable_seqscan', 'on', true)"
)
"""Plan as usual until the transaction ends. The best plan for a list depends on its filters."""


class NoReply(psycopg.OperationalError):
    """The database is still connected, but has not replied in time."""


class _Connection(psycopg.Connection[Any]):
    """A connection that gives up on a frozen database.

    No setting does this. The database's kernel still answers keep-alives, and `statement_timeout`
    is enforced by the very process that is frozen.
    """

    waits_without_limit = False

    def wait(self, gen: PQGen[RV], interval: float = 0.1, timeout: float | None = None) -> RV:
        if timeout is not None or self.waits_without_limit:
            return super().wait(gen, interval, timeout)
        try:
            return super().wait(gen, interval, _REPLY_SECONDS)
        except psycopg.errors._WaitTimeout:
            self.close()
            raise NoReply(f"no reply in {_REPLY_SECONDS} s") from None


def engine(url: sa.URL, lease_seconds: float, **options: Any) -> sa.Engine:
    if "@" in f"{url.host}{url.database}":  # The error would otherwise leak part of the password.
        raise Refusal.of_field("RACKWEAVE_DATABASE_URL", "write an @ in the password as %40")
    connect_args = {"prepare_threshold": 1, "client_encoding": "UTF8", **_NOTICING_LOSS}
    url = url.set(drivername="postgresql+psycopg")
    made = sa.create_engine(url, connect_args=connect_args, **options)
    settings = {
        **_SETTINGS,
        # Planning a join takes longer than running it, so each prepared statement is planned
        # once. A plan that was made while a table was small must still suit it when it has grown.
        "plan_cache_mode": "force_generic_plan",
        "enable_seqscan": "off",
        "jit": "off",
        # A frozen server must lose the locks that it has, and those that it was waiting for
        # and might get next. Less than 7 s would end work that is merely slow.
        "idle_in_transaction_session_timeout": f"{max(lease_seconds - 3, 7):g}s",
        "lock_timeout": "3s",
    }

    @sa.event.listens_for(made, "do_connect")
    def connect(_dialect: Any, _record: Any, args: Any, params: dict[str, Any]) -> _Connection:
        # Accept a single host as it is, because a standby can still serve reads and backups.
        if "," in params.get("host", ""):
            params.setdefault("target_session_attrs", "read-write")
        return _Connection.connect(*args, **params)

    @sa.event.listens_for(made, "connect", insert=True)  # Before SQLAlchemy's own first queries.
    def set_up(connection: Any, _: Any) -> None:
        changes = (f"SET {name} = '{value}'" for name, value in settings.items())
        connection.execute("; ".join([*changes, _LIFT_NEWER_LIMITS, _ENSURE_SCHEMA]))
        connection.commit()
        connection.prepared_max = 500  # The default, 100, is fewer statements than we use.
        # psycopg numbers each connection's statements from 0, and has no option for this. If a
        # pooler began to share sessions, one connection could then run another's statement.
        connection._prepared._prepared_idx = secrets.randbits(48)

    return made


def allow_long_work(connection: sa.Connection) -> None:
    """Lift the time limits and the settings that suit only short requests."""
    driver: Any = connection.connection.dbapi_connection
    driver.waits_without_limit = True
    connection.exec_driver_sql(
        "SET lock_timeout = 0; SET idle_in_transaction_session_timeout = 0; RESET enable_seqscan"
    )


def send(
    driver: psycopg.Connection[Any],
    query: sa.Select[*tuple[Any, ...]],
    parameters: Mapping[str, Any],
) -> Callable[[], list[list[Any]]]:
    """Send a query in pipeline mode. Return a function that fetches its rows after the pipeline.

    SQLAlchemy compiles the query, but cannot run it, because it expects each reply at once.
    """
    compiled, converters = _compile(query)
    cursor = driver.execute(compiled.string.encode(), compiled.construct_params(parameters))

    def fetch() -> list[list[Any]]:
        rows = list(map(list, cursor.fetchall()))
        for row, (index, convert) in product(rows, converters):
            row[index] = convert(row[index], _DIALECT)
        return rows

    return fetch


@cache
def _compile(
    query: sa.Select[*tuple[Any, ...]],
) -> tuple[SQLCompiler, list[_Converter]]:
    types = enumerate(column.type for column in query.selected_columns)
    converters: list[_Converter] = [
        (n, t.process_result_value) for n, t in types if isinstance(t, EnumText | JsonOf)
    ]
    return query.compile(dialect=_DIALECT), converters


def require_own_session(connection: sa.Connection) -> None:
    """Refuse a pooler in transaction mode, which loses settings, prepared statements and LISTEN.

    Such a pooler either lends our idle session to a second client, or gives us another one next.
    """
    session = sa.select(sa.func.pg_backend_pid())
    ours = connection.scalar(session)
    connection.rollback()
    with connection.engine.connect() as second:
        if second.scalar(session) == ours or connection.scalar(session) != ours:
            raise failures.WrongSettings(Code.UNAVAILABLE, failures.POOLED)
    connection.rollback()


def require_no_server(connection: sa.Connection) -> None:
    """Refuse to migrate while a server is running: it would apply old rules to the new data.

    Servers are recognised by the connection that each keeps for LISTEN and NOTIFY.
    """
    servers = sa.text(
        "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND query ~ :last"
    )
    if connection.scalar(servers, {"last": r"LISTEN rackweave$|^SELECT pg_notify\('rackweave'"}):
        why = "a server of an earlier release still uses the database; stop it to upgrade"
        raise Refusal(Code.UNAVAILABLE, why)
