"""Reads new events in the order of their ids, never passing an id that may still be committed.

PostgreSQL assigns an id before the commit, so event 11 can be visible while event 10 is not. Event
10 is then either uncommitted or rolled back, and we know which only when its transaction has ended.
So at a gap the reader notes the transactions that are writing events, and continues once the gap
has filled or all of them have ended. As a result one id is enough to resume from, on any server.
"""

from contextlib import closing
from typing import NamedTuple

from rackweave import store
from rackweave.control.identity import access
from rackweave.domain.errors import Code, Refusal
from rackweave.domain.events import EncodedEvent, EventFilter
from rackweave.domain.identity.access import Principal
from rackweave.store.transaction import Tx

_READ_BYTES = 2**20


class ReadResult(NamedTuple):
    events: list[EncodedEvent]
    position: int | None
    """Every event up to this id has been committed or rolled back. None until that is known."""
    purged: int
    """Retention has deleted the events up to this id."""
    newest: int
    refusals: dict[Principal, Refusal]


class EventReader:
    """Reads new events, starting from the newest. Each `read` continues where the last stopped."""

    def __init__(self) -> None:
        self._position: int | None = None
        self._final_up_to = -1  # A gap up to this id will never be filled.
        # When these transactions have ended, `_final_up_to` moves to `_final_after_writers`.
        self._awaited_writers: frozenset[str] = frozenset()
        self._final_after_writers = 0

    def read(self, tx: Tx, callers: set[Principal]) -> ReadResult:
        purged, newest = store.events.id_range(tx)
        events: list[EncodedEvent] = []
        if self._position is None:
            self._check_writers(tx, newest)
            self._position = self._final_up_to if self._final_up_to >= 0 else None
        elif newest < self._position:
            raise Refusal(Code.UNAVAILABLE, "the database has gone back to an earlier state")
        elif newest > self._position:
            events = self._read_to_first_gap(tx, self._position, newest)
        # Callers are checked in the same snapshot, so none gets an event from after losing access.
        refusals = access.lost_access(tx, callers)
        return ReadResult(events, self._position, purged, newest, refusals)

    def _read_to_first_gap(self, tx: Tx, position: int, newest: int) -> list[EncodedEvent]:
        events, size = [], 0
        with closing(store.events.between(tx, EventFilter(), position, newest)) as found:
            for event in found:
                if event.id - 1 > max(position, self._final_up_to):
                    # Stop even if no writer is left: one may have committed since our snapshot.
                    self._check_writers(tx, newest)
                    break
                events.append(event)
                position, size = event.id, size + len(event.json)
                if size >= _READ_BYTES:
                    break
        self._position = position
        return events

    def _check_writers(self, tx: Tx, newest: int) -> None:
        writers = store.events.writers(tx)
        if not writers:
            self._final_up_to = newest
        elif self._awaited_writers & writers:
            return  # If we also waited for later writers, a busy site would never pass a gap.
        elif self._awaited_writers:
            self._final_up_to = self._final_after_writers
        self._final_after_writers, self._awaited_writers = newest, writers
