"""PostgreSQL's LISTEN and NOTIFY, by which servers tell each other what has changed."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import psycopg

from rackweave.store import failures
from rackweave.store.database import Database

_CHANNEL = "rackweave"
_TOPICS_IN_A_NOTICE = 200  # One holds 8,000 bytes, and a topic is an id at most.


class Notices:
    def __init__(self, connection: psycopg.Connection[Any]) -> None:
        self._connection = connection

    def fileno(self) -> int:
        """Readable when there may be something to `receive`."""
        return self._connection.fileno()

    def send(self, topics: Iterable[str]) -> None:
        left = list(topics)
        for start in range(0, len(left), _TOPICS_IN_A_NOTICE):
            payload = " ".join(left[start : start + _TOPICS_IN_A_NOTICE])
            self._connection.execute("SELECT pg_notify(%s, %s)", (_CHANNEL, payload))

    def receive(self) -> set[str]:
        """What other servers have sent. It does not wait."""
        own = self._connection.info.backend_pid
        arrived = self._connection.notifies(timeout=0)
        return {topic for one in arrived if one.pid != own for topic in one.payload.split()}


@contextmanager
def listening(database: Database) -> Iterator[Notices]:
    """On a connection of their own.

    A NOTIFY in the transaction that made the change would have every commit on the database wait
    for the last one's disk write.
    """
    with database.connect() as pooled:
        connection: Any = pooled.connection.driver_connection
        pooled.detach()
        try:
            connection.autocommit = True
            connection.execute(f"SET synchronous_commit = off; LISTEN {_CHANNEL}")
            yield Notices(connection)
        except psycopg.Error as error:
            pooled.invalidate()
            raise failures.unavailable(error) from error
