"""Storing how the latest runs of `rackweave backup` ended."""

import sqlalchemy as sa

from rackweave.domain.common.pages import PageRequest
from rackweave.store.queries.common import Mapper
from rackweave.store.records.backups import BackupAttemptRecord
from rackweave.store.tables import backup_attempts as attempts
from rackweave.store.transaction import Tx

_KEPT = 30
_ATTEMPT = Mapper(BackupAttemptRecord, attempts)
_LATEST_FIRST = attempts.c.id.desc()

LATEST_BY_TIMER = sa.select(sa.func.max(attempts.c.id)).where(attempts.c.by_timer).correlate(None)


def add(tx: Tx, attempt: BackupAttemptRecord) -> None:
    """It pushes out only an attempt of its own kind, so failures never hide the last backup."""
    _ATTEMPT.save(tx, attempt)
    has_failed = attempts.c.error.is_not(None)
    alike = (attempts.c.by_timer == attempt.by_timer, has_failed if attempt.error else ~has_failed)
    kept = sa.select(attempts.c.id).where(*alike).order_by(_LATEST_FIRST).limit(_KEPT)
    tx.run(attempts.delete().where(*alike, attempts.c.id.not_in(kept.correlate(None))))


def page(tx: Tx, request: PageRequest) -> tuple[list[BackupAttemptRecord], str | None]:
    return _ATTEMPT.page(tx, _ATTEMPT.select(), request)
