"""One PostgreSQL for every system measured, with its stock settings."""

import signal
import uuid
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil
import psycopg

from benchmarks.control_plane import Failure, processes
from benchmarks.control_plane.client import LOOPBACK
from benchmarks.control_plane.postgres_data import DataFolder


def _url(port: int, database: str, scheme: str = "postgresql") -> str:
    return f"{scheme}://bench@{LOOPBACK}:{port}/{database}"


@dataclass(frozen=True)
class Postgres:
    port: int
    process: psutil.Process

    def url(self, database: str, scheme: str = "postgresql") -> str:
        return _url(self.port, database, scheme)

    def connect(self, database: str = "postgres") -> psycopg.Connection[Any]:
        return psycopg.connect(self.url(database), autocommit=True)

    def value(self, query: str, *parameters: object) -> Any:
        with self.connect() as connection:
            return connection.execute(query, parameters).fetchall()[0][0]

    def has(self, database: str) -> bool:
        return bool(self.value("SELECT count(*) FROM pg_database WHERE datname = %s", database))

    def connections_to(self, database: str) -> int:
        return int(self.value("SELECT count(*) FROM pg_stat_activity WHERE datname = %s", database))

    @contextmanager
    def scratch(self, like: str = "template1") -> Iterator[str]:
        name = f"scratch_{uuid.uuid4().hex}"
        with self.connect() as connection:
            # This strategy ends in a checkpoint, so no writing is left for a measurement to meet.
            connection.execute(f"CREATE DATABASE {name} TEMPLATE {like} STRATEGY file_copy")
        try:
            yield name
        finally:
            with self.connect() as connection:
                connection.execute(f"DROP DATABASE IF EXISTS {name} WITH (FORCE)")

    def keep(self, scratch: str, name: str) -> None:
        """Make it one to copy: with statistics, and with nothing for autovacuum to do."""
        with self.connect(scratch) as connection:
            connection.execute("VACUUM ANALYZE")
        with self.connect() as connection:
            connection.execute(f"ALTER DATABASE {scratch} RENAME TO {name}")


@asynccontextmanager
async def running(folder: Path) -> AsyncIterator[Postgres]:
    """On the data in `folder`, if an earlier run left some."""
    data = DataFolder(folder / "postgres", "bench")
    if not (data.path / "PG_VERSION").exists():
        data.create()
    port = processes.free_port()

    async def probe() -> None:
        try:
            psycopg.connect(_url(port, "postgres")).close()
        except psycopg.OperationalError as error:
            raise Failure(str(error)) from error

    command, options = data.command(port), data.options
    async with processes.serving("PostgreSQL", command, probe, signal.SIGINT, **options) as process:
        yield Postgres(port, process)
