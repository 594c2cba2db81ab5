"""The connections that transactions take turns on.

SQLAlchemy's pool makes, resets and undoes a `Connection` at each turn, which costs as much as a
small transaction does. These stay as they are between turns.
"""

from contextlib import suppress
from queue import Empty, SimpleQueue

import sqlalchemy as sa
from sqlalchemy import exc

_MOST = 20
_PATIENCE_SECONDS = 30


class Connections:
    """Opened as they are needed, and then kept, since a new one has every statement to prepare."""

    def __init__(self, engine: sa.Engine) -> None:
        self._engine = engine
        self._idle: list[sa.Connection] = []
        self._turns: SimpleQueue[None] = SimpleQueue()
        for _ in range(_MOST):
            self._turns.put(None)

    def take(self) -> sa.Connection:
        """The one that was used last, so that a quiet server keeps to a few."""
        try:
            self._turns.get(timeout=_PATIENCE_SECONDS)
        except Empty:
            raise exc.TimeoutError(f"all {_MOST} connections are in use") from None
        try:
            return self._pop() or self._engine.connect()
        except BaseException:
            self._turns.put(None)
            raise

    def give_back(self, connection: sa.Connection, committed: bool) -> None:
        try:
            if not connection.invalidated and (connection.in_transaction() or not committed):
                _roll_back(connection)
            if connection.invalidated:
                connection.close()
                self.close()  # Whatever ended it has most likely ended the others.
            else:
                self._idle.append(connection)
        finally:
            self._turns.put(None)

    def close(self) -> None:
        while connection := self._pop():
            connection.invalidate()  # With no last word to a database that may have gone.
            connection.close()

    def _pop(self) -> sa.Connection | None:
        with suppress(IndexError):
            return self._idle.pop()
        return None


def _roll_back(connection: sa.Connection) -> None:
    try:
        connection.rollback()
        connection.connection.rollback()  # SQLAlchemy knows nothing of a channel's transaction.
    except (exc.DBAPIError, connection.dialect.loaded_dbapi.Error):
        connection.invalidate()
