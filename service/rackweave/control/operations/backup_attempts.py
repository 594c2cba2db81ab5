"""The record of how backups went, from which `attention` learns of a failed or overdue one."""

import logging
import platform
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import timedelta
from pathlib import Path

from rackweave import store
from rackweave.domain.common.ids import new_id
from rackweave.domain.common.pages import PageRequest
from rackweave.domain.errors import Refusal
from rackweave.domain.identity.access import Principal, Role
from rackweave.domain.operations.backups import BackupAttempt, BackupAttemptPage
from rackweave.settings import ServerSettings
from rackweave.store.backup import backups
from rackweave.store.database import Database
from rackweave.store.records.backups import BackupAttemptRecord
from rackweave.store.transaction import Tx

log = logging.getLogger(__name__)

# A backup is overdue after this many of its periods, which leaves a slow one time to finish.
_OVERDUE_AFTER = 1.25


def page(tx: Tx, who: Principal, request: PageRequest) -> BackupAttemptPage:
    who.require(Role.ADMIN)
    found, cursor = store.backup_attempts.page(tx, request)
    items = [BackupAttempt.model_validate(each, from_attributes=True) for each in found]
    return BackupAttemptPage(items=items, next_cursor=cursor)


@contextmanager
def recorded(settings: ServerSettings, path: Path, next_in_seconds: int | None) -> Iterator[None]:
    """Record whether the block has made the backup `path`. A timer gives `next_in_seconds`."""

    def add(tx: Tx, size_bytes: int | None, error: str | None) -> None:
        patience = timedelta(seconds=(next_in_seconds or 0) * _OVERDUE_AFTER)
        attempt = BackupAttemptRecord(
            id=new_id("bkp"),
            machine=platform.node(),
            file=_storable(str(path.absolute())),
            size_bytes=size_bytes,
            error=error and _storable(error),
            by_timer=next_in_seconds is not None,
            overdue_at=tx.now + patience if patience else None,
            ended_at=tx.now,
        )
        store.backup_attempts.add(tx, attempt)

    def record(size_bytes: int | None, error: str | None) -> None:
        try:
            with closing(Database(settings.database)) as database:
                if backups.is_of_this_release(database):
                    database.write(add, size_bytes, error)
        except Refusal as refusal:  # A backup from a read-only standby is still a good one.
            log.warning("this attempt is not recorded in the database: %s", refusal)

    try:
        yield
    except Exception as error:
        # Another kind of error might quote a row, and so a secret.
        record(None, str(error) if isinstance(error, Refusal | OSError) else type(error).__name__)
        raise
    record(path.stat().st_size, None)


def _storable(text: str) -> str:
    """A file's name need not be UTF-8."""
    return text.encode(errors="replace").decode()
