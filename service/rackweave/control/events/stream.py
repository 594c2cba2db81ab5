"""One client's stream of events.

A stream has no queue of its own. It keeps a position, and fetches its next small batch only when
the client has taken the last one. So a client that stops reading holds just that batch.
"""

import asyncio
from collections.abc import AsyncGenerator, Callable, Iterable
from contextlib import closing, suppress
from typing import NamedTuple

from rackweave import store
from rackweave.control.events.broadcaster import EventBroadcaster, EventBuffer
from rackweave.control.identity import access
from rackweave.domain.errors import Code, Refusal
from rackweave.domain.events import EncodedEvent, EventFilter
from rackweave.domain.identity.access import Principal
from rackweave.store.transaction import Tx

_BATCH_BYTES = 64 * 2**10
_KEEP_ALIVE_SECONDS = 15
_OPENING_TIMEOUT_SECONDS = 30

_PURGED = "events after {} are no longer kept; going on with the oldest that is"
_UNKNOWN = "this database has no event {}, so it may have been restored; going on with new events"


class Batch(NamedTuple):
    events: list[EncodedEvent]
    position: int
    """The id to resume after. It also moves past the events that the stream's filter left out."""
    missed: str | None = None
    """Why the client will never get some earlier events, if that is so."""


class EventStream:
    def __init__(self, broadcaster: EventBroadcaster, who: Principal, only: EventFilter) -> None:
        self._broadcaster = broadcaster
        self._who = who
        self._filter = only

    async def batches(
        self, after: int | None, last: int, seconds: float | None
    ) -> AsyncGenerator[Batch]:
        """Yield event batches. The first gives the position; later empty ones are keep-alives."""
        clock = asyncio.get_running_loop().time
        deadline = clock() + (float("inf") if seconds is None else seconds)
        with self._broadcaster.subscribed(self._who) as buffer:
            yield (batch := await self._first_batch(buffer, after, last))
            sent_position, sent_at, end_at_opening = batch.position, clock(), buffer.end or 0
            while True:
                await asyncio.sleep(0)  # Lets other requests run while a backlog is sent.
                self._require_open(buffer)
                if batch.position >= end_at_opening and clock() >= deadline:
                    break
                keep_alive_at = sent_at + _KEEP_ALIVE_SECONDS
                if buffer.end is not None and batch.position < buffer.end:
                    batch = await self._next_batch(buffer, batch.position, buffer.end)
                else:
                    batch = Batch([], batch.position)
                    with suppress(TimeoutError):
                        async with asyncio.timeout_at(min(keep_alive_at, deadline)):
                            await buffer.changed.wait()
                if batch.events or batch.missed or clock() >= keep_alive_at:
                    yield batch
                    sent_position, sent_at = batch.position, clock()
            if batch.position != sent_position:
                yield Batch([], batch.position)

    async def _first_batch(self, buffer: EventBuffer, after: int | None, last: int) -> Batch:
        # Wait for two reads: one that is under way may predate an event that the client has seen.
        fresh = buffer.reads + 2
        await self._read_until(buffer, lambda: buffer.reads >= fresh)
        if after is not None and after <= buffer.newest:
            return Batch([], after)
        await self._read_until(buffer, lambda: buffer.end is not None)
        end = buffer.end or 0
        if after is not None:
            return Batch([], end, _UNKNOWN.format(after))
        if last:
            read = self._broadcaster.database.read
            end = await asyncio.to_thread(
                read, store.events.before_the_last, self._filter, last, end
            )
        return Batch([], end)

    async def _read_until(self, buffer: EventBuffer, condition: Callable[[], bool]) -> None:
        try:
            async with asyncio.timeout(_OPENING_TIMEOUT_SECONDS):
                while not condition():
                    self._require_open(buffer)
                    buffer.read_wanted.set()
                    await buffer.was_read.wait()
        except TimeoutError:
            raise Refusal(Code.UNAVAILABLE, "an open transaction holds up the events") from None

    def _require_open(self, buffer: EventBuffer) -> None:
        if refusal := buffer.refusals.get(self._who):
            raise Refusal(refusal.code, refusal.detail)
        if buffer.failure:
            raise Refusal(Code.UNAVAILABLE, buffer.failure)

    async def _next_batch(self, buffer: EventBuffer, position: int, end: int) -> Batch:
        if position >= buffer.start:
            return _fill((e for e in buffer.after(position) if e.matches(self._filter)), end)
        async with self._broadcaster.catch_up_lock:
            read = self._broadcaster.database.read
            return await asyncio.to_thread(read, self._catch_up, position, end)

    def _catch_up(self, tx: Tx, position: int, end: int) -> Batch:
        """Read a batch from the database, for a client that is further behind than the buffer."""
        access.require_unrevoked(tx, self._who)
        purged, _ = store.events.id_range(tx)
        if 0 < position < purged:
            return Batch([], min(purged, end), _PURGED.format(position))
        with closing(store.events.between(tx, self._filter, position, end)) as found:
            return _fill(found, end)


def _fill(candidates: Iterable[EncodedEvent], end: int) -> Batch:
    """Take events until the batch is full. If all of them fit, its position is `end`."""
    taken, size = [], 0
    for event in candidates:
        taken.append(event)
        if (size := size + len(event.json)) >= _BATCH_BYTES:
            return Batch(taken, event.id)
    return Batch(taken, end)
