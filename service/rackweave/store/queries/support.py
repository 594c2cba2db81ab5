"""Keeping recordings, and finding the names that a support bundle must replace."""

from collections.abc import Iterator
from datetime import datetime

import sqlalchemy as sa

from rackweave.store import tables
from rackweave.store.queries.common import Mapper
from rackweave.store.records.support import RecordingRecord
from rackweave.store.tables import recordings
from rackweave.store.transaction import Tx

_RECORDING = Mapper(RecordingRecord, recordings)
_NAMED_COLUMNS = {
    "host": [tables.hosts.c.name, tables.nodes.c.host_name],
    "fabric": [tables.fabrics.c.name, tables.nodes.c.fabric_name],
    "person": [tables.accounts.c.name],
    "project": [tables.projects.c.name],
    "composition": [tables.compositions.c.name],
    "serial": [tables.devices.c.serial, tables.devices.c.host_identity],
    "name": [
        *(t.c.name for t in (tables.tokens, tables.volumes, tables.profiles, tables.sweeps)),
        *(t.c.name for t in (tables.user_jobs, tables.notification_routes)),
    ],
}


def add_recording(tx: Tx, recording: RecordingRecord, most: int) -> None:
    """Store a recording, and keep only the newest `most` of its kind."""
    _RECORDING.save(tx, recording)
    of_kind = recordings.c.kind == recording.kind
    newest = sa.select(recordings.c.id).where(of_kind).order_by(recordings.c.id.desc()).limit(most)
    tx.run(recordings.delete().where(of_kind, recordings.c.id.not_in(newest.correlate(None))))


def recent_reasons(tx: Tx, kind: str, fabric: str, since: datetime) -> list[str]:
    same = (recordings.c.kind == kind, recordings.c.fabric == fabric)
    return tx.scalars(sa.select(recordings.c.reason).where(*same, recordings.c.created_at > since))


def newest_recordings(tx: Tx) -> list[RecordingRecord]:
    return _RECORDING.all(tx, _RECORDING.select().order_by(recordings.c.id.desc()))


def names(tx: Tx) -> Iterator[tuple[str, str]]:
    """Every name and serial that the site has on record, each after its kind."""
    for kind, columns in _NAMED_COLUMNS.items():
        for column in columns:
            found = tx.scalars(sa.select(column).where(column.is_not(None)).distinct())
            yield from ((kind, name) for name in found)
