"""The counts that the search for room trusts, against what they count."""

from contextlib import closing

import sqlalchemy as sa

from rackweave.store import rooms, tables
from rackweave.store.database import Database


def miscounted(database_url):
    """The fabrics whose counts are wrong."""
    kept = tables.rooms.c
    wrong = (kept[name] != count for name, count in rooms.counts(kept.fabric_id).items())
    with closing(Database(database_url)) as database:
        return database.read(lambda tx: tx.all(tables.rooms.select().where(sa.or_(*wrong))))
