"""Reading the history of events. `Tx.write_events` writes it."""

from collections.abc import Generator

import sqlalchemy as sa

from rackweave.domain.common.pages import PageRequest
from rackweave.domain.events import SUBJECT_COLUMNS, EncodedEvent, Event, EventFilter, EventPage
from rackweave.store.queries import paging
from rackweave.store.queries.common import matches
from rackweave.store.tables import events, projects
from rackweave.store.tables.events import FILTER_COLUMNS, LISTED_DEVICES
from rackweave.store.transaction import Query, Tx

_EVENTS = sa.select(events, projects.c.name.label("project")).outerjoin(projects)
_ID_RANGE = sa.select(
    *(sa.select(end(events.c.id)).scalar_subquery() for end in (sa.func.min, sa.func.max))
)
_WRITERS = sa.text(
    "SELECT virtualtransaction FROM pg_locks"
    " WHERE relation = 'events'::regclass AND mode = 'RowExclusiveLock' AND granted"
    " AND database = (SELECT oid FROM pg_database WHERE datname = current_database())"
)


def _matching(tx: Tx, only: EventFilter) -> Query:
    # A subject has few events, which SQLite cannot know. Adding "" hides the other indexes from it.
    indexed = only.columns.keys() & SUBJECT_COLUMNS or only.columns.keys()
    query = _EVENTS
    for name, values in only.columns.items():
        condition = matches(events.c[name] if name in indexed else events.c[name] + "", values)
        if name in SUBJECT_COLUMNS:
            condition = sa.or_(condition, *(_lists(tx, key) for key in sorted(only.device_ids)))
        query = query.where(condition)
    if only.not_by_tokens:
        query = query.where(sa.func.coalesce(events.c.actor_id, "").not_in(only.not_by_tokens))
    return query


def _lists(tx: Tx, device_id: str) -> sa.ColumnElement[bool]:
    """Whether an event lists a device. SQLite has no index for this, and reads the events."""
    if tx.is_sqlite:
        return sa.func.instr(events.c.devices, f'"id":"{device_id}"') > 0
    lists_it = events.c.devices.is_not(None) & LISTED_DEVICES.contains([{"id": device_id}])
    # Without the array, PostgreSQL expects many matches, and reads back through all events.
    ids = sa.select(events.c.id).where(lists_it).correlate(None).scalar_subquery()
    return events.c.id == sa.any_(sa.func.array(ids))


def page(tx: Tx, request: PageRequest, only: EventFilter) -> EventPage:
    rows, cursor = paging.page(tx, _matching(tx, only), events.c.id, request)
    return EventPage(items=[Event.model_validate(row) for row in rows], next_cursor=cursor)


def id_range(tx: Tx) -> tuple[int, int]:
    """The id up to which retention has deleted events, and the id of the newest event."""
    oldest, newest = tx.one(_ID_RANGE)
    return (oldest - 1, newest) if newest else (0, 0)


def between(tx: Tx, only: EventFilter, after: int, up_to: int) -> Generator[EncodedEvent]:
    """Stream the events in an id range, a few rows at a time. Close the generator within `tx`."""
    query = (
        _matching(tx, only).where(events.c.id > after, events.c.id <= up_to).order_by(events.c.id)
    )
    streamed = query.execution_options(stream_results=True, max_row_buffer=50)
    with tx.connection.execute(streamed) as rows:
        for row in rows:
            # ASCII, since some clients take Unicode's line separators for the end of a line.
            json = (event := Event.model_validate(row)).model_dump_json(ensure_ascii=True)
            columns = {name: getattr(row, name) for name in FILTER_COLUMNS}
            yield EncodedEvent(row.id, columns, frozenset(d.id for d in event.devices), json)


def before_the_last(tx: Tx, only: EventFilter, count: int, up_to: int) -> int:
    """The id just before the last `count` matching events, or 0 if there are fewer."""
    query = _matching(tx, only).with_only_columns(events.c.id).where(events.c.id <= up_to)
    row = tx.first(query.order_by(events.c.id.desc()).offset(count - 1).limit(1))
    return row.id - 1 if row else 0


def writers(tx: Tx) -> frozenset[str]:
    """The open transactions that may still commit an event with a lower id than a visible one's.

    PostgreSQL gives an INSERT its lock on the table before its id, and releases the lock only
    once the outcome is visible. SQLite has one writer at a time, so its ids commit in order.
    """
    return frozenset() if tx.is_sqlite else frozenset(tx.scalars(_WRITERS))
