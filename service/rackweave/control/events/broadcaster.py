"""Reads and encodes each new event once, into a buffer that all of a server's streams share."""

import asyncio
import logging
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import Context

from rackweave.control.common.signals import Signals
from rackweave.control.events.reader import EventReader, ReadResult
from rackweave.domain.errors import Code, Refusal
from rackweave.domain.events import EncodedEvent
from rackweave.domain.identity.access import Principal
from rackweave.store.database import Database
from rackweave.store.outbox import EVENTS

log = logging.getLogger(__name__)

_BUFFER_BYTES = 4 * 2**20
_POLL_SECONDS = 1.0
_READ_TIMEOUT_SECONDS = 30
_PAUSE_SECONDS = 0.05  # Between reads, so that a busy site's events are read in batches.


class EventBuffer:
    """The latest events: all whose ids are above `start` and up to `end`."""

    def __init__(self) -> None:
        self.start = 0
        self.end: int | None = None
        self.newest = 0
        """The highest id in the database. It is above `end` while an earlier id is uncommitted."""
        self.reads = 0
        self.streams_by_caller: Counter[Principal] = Counter()
        self.refusals: dict[Principal, Refusal] = {}
        """The callers who have lost some of their access since they opened their streams."""
        self.failure: str | None = None
        self.read_wanted, self.was_read, self.changed = (asyncio.Event() for _ in range(3))
        self._events: list[EncodedEvent] = []
        self._bytes = 0

    def after(self, position: int) -> Iterator[EncodedEvent]:
        first = bisect_right(self._events, position, key=lambda event: event.id)
        return (self._events[index] for index in range(first, len(self._events)))

    def add(self, result: ReadResult) -> None:
        if result.position is not None:
            if self.end is None:
                self.start = result.position
            elif result.position >= result.purged > self.end:  # Purged before we could read them.
                self.start, self._events, self._bytes = result.purged, [], 0
        self._events += result.events
        self._bytes += sum(len(event.json) for event in result.events)
        while self._bytes > _BUFFER_BYTES:
            oldest = self._events.pop(0)
            self.start, self._bytes = oldest.id, self._bytes - len(oldest.json)
        if result.position != self.end or result.refusals.keys() - self.refusals.keys():
            _wake_waiters(self.changed)
        self.end, self.newest = result.position, result.newest
        self.refusals = {
            c: why
            for c, why in (self.refusals | result.refusals).items()
            if c in self.streams_by_caller
        }
        self.reads += 1
        _wake_waiters(self.was_read)

    def fail(self, why: str) -> None:
        self.failure = why
        _wake_waiters(self.changed)
        _wake_waiters(self.was_read)


def _wake_waiters(event: asyncio.Event) -> None:
    event.set()
    event.clear()


class EventBroadcaster:
    """Fills an `EventBuffer` for as long as any stream is open. Used only from the event loop."""

    def __init__(self, database: Database, signals: Signals) -> None:
        self.database = database
        self.open_streams = 0
        self.catch_up_lock = asyncio.Lock()
        """Streams that are behind read the database in turn, leaving its threads to requests."""
        self._signals = signals
        self._buffer: EventBuffer | None = None
        self._task: asyncio.Task[None] | None = None  # The loop holds a task only weakly.

    @contextmanager
    def subscribed(self, who: Principal) -> Iterator[EventBuffer]:
        if self._buffer is None:
            self._buffer = EventBuffer()
            # A fresh context keeps this request's id out of the task's log lines.
            self._task = asyncio.create_task(self._run(self._buffer), context=Context())
        buffer = self._buffer
        buffer.streams_by_caller[who] += 1
        self.open_streams += 1
        try:
            yield buffer
        finally:
            self.open_streams -= 1
            buffer.streams_by_caller -= Counter([who])

    async def _run(self, buffer: EventBuffer) -> None:
        loop, reader = asyncio.get_running_loop(), EventReader()
        failure = "the server is stopping"
        try:
            with self._signals.listening(
                EVENTS, lambda: loop.call_soon_threadsafe(buffer.read_wanted.set)
            ):
                while buffer.streams_by_caller and not self._signals.closed:
                    buffer.read_wanted.clear()
                    await self._read_into(buffer, reader)
                    await asyncio.sleep(_PAUSE_SECONDS)
                    # At a gap we read again at once, because a rollback sends no signal.
                    if buffer.end == buffer.newest:
                        with suppress(TimeoutError):
                            await asyncio.wait_for(buffer.read_wanted.wait(), _POLL_SECONDS)
        except Refusal as refusal:
            # A silent stream would look like a quiet site. Once ended, it can try another server.
            log.warning("ending the event streams: %s", failure := refusal.detail)
        except Exception:
            log.exception(failure := "the event streams failed")
        finally:
            self._buffer = None
            buffer.fail(failure)

    async def _read_into(self, buffer: EventBuffer, reader: EventReader) -> None:
        callers = set(buffer.streams_by_caller)
        read = asyncio.to_thread(self.database.read, reader.read, callers)
        try:
            buffer.add(await asyncio.wait_for(read, _READ_TIMEOUT_SECONDS))
        except TimeoutError:
            raise Refusal(Code.UNAVAILABLE, "the database is not answering") from None
