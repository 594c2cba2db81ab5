"""Backing a site up, and restoring it so that nothing acts on what has since gone out of date."""

import re
from contextlib import closing
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from rackweave import store
from rackweave.control.identity import tokens
from rackweave.control.inventory import fabrics, maintenance
from rackweave.control.jobs import jobs
from rackweave.control.operations import backup_attempts
from rackweave.control.sweeps import sweeps
from rackweave.control.user_jobs import user_jobs
from rackweave.domain.errors import Refusal
from rackweave.settings import ServerSettings
from rackweave.store.backup import backups
from rackweave.store.backup.backups import Contents
from rackweave.store.database import Database
from rackweave.store.transaction import Tx

_DATED = re.compile(r"rackweave-\d{8}T\d{6}Z\.gz")
_CUT_OFF = "it had not ended when the backup was made that this site was restored from"


@dataclass(frozen=True)
class Restored:
    contents: Contents
    left_out: list[str]
    """The backup's tables that were not Rackweave's, and so were not restored."""
    fabrics: list[str]
    """The names of the fabrics, which are all paused."""
    tokens: list[str]
    """The names of the tokens that are now suspended."""


def database_of(settings: ServerSettings) -> str:
    """Describe the database for a message, without its password."""
    return str(Database(settings.database))


def back_up(settings: ServerSettings, path: Path, next_in_seconds: int | None = None) -> Contents:
    with backup_attempts.recorded(settings, path, next_in_seconds):
        return _save(settings, path)


def back_up_and_prune(
    settings: ServerSettings, folder: Path, keep: int, next_in_seconds: int | None = None
) -> tuple[Path, Contents, list[Path]]:
    """Add a dated backup to a folder, and delete all but the latest `keep`.

    Nothing is deleted until the new one has been read back whole. Returns it and the deleted ones.
    """
    path = folder / f"rackweave-{datetime.now(UTC):%Y%m%dT%H%M%SZ}.gz"
    with backup_attempts.recorded(settings, path, next_in_seconds):
        contents = _save(settings, path)
        try:
            check(path)
        except (Refusal, OSError):
            path.unlink()  # Or it would later be kept in place of a good one.
            raise
        # The new one is set apart, because it sorts first if the clock has been set back.
        others = [each for each in folder.iterdir() if _DATED.fullmatch(each.name) and each != path]
        surplus = sorted(others, reverse=True)[keep - 1 :]
        for old in surplus:
            old.unlink()
    return path, contents, surplus


def _save(settings: ServerSettings, path: Path) -> Contents:
    with closing(Database(settings.database)) as database:
        return backups.save(database, path)


def check(path: Path) -> Contents:
    return backups.check(path)


def restore(settings: ServerSettings, path: Path, revoke_tokens: bool = False) -> Restored:
    contents = check(path)  # First, so that a bad file does not even leave an empty database.
    if settings.database_url is None:
        settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    paused: list[str] = []
    suspended: list[str] = []

    def make_safe(tx: Tx) -> None:
        paused.extend(_stop_everything(tx, contents.header.made_at))
        store.logins.delete_all_keys(tx)  # Any of them may have been removed since the backup.
        store.accounts.suspend_all_people(tx)  # Or the provider would let in one disabled since.
        suspended.extend(tokens.suspend_or_revoke_all(tx, revoke_tokens))
        store.deliveries.withdraw_all(tx, "the site was restored, so it may have been sent already")

    with closing(Database(settings.database)) as database:
        return Restored(contents, backups.load(database, path, make_safe), paused, suspended)


def _stop_everything(tx: Tx, made_at: datetime) -> list[str]:
    """Cancel unfinished jobs and sweeps, and pause every fabric. Returns the fabrics' names."""
    store.fabric_leases.release_all(tx)
    jobs.cancel_all_after_restore(tx, _CUT_OFF)
    user_jobs.cancel_all_after_restore(tx, _CUT_OFF)
    sweeps.cancel_all_after_restore(tx, _CUT_OFF)
    found = store.fabrics.everything(tx)
    for fabric in found:
        # If it was never resumed after an earlier restore, its records date from that backup.
        maintenance.pause(tx, None, fabric, fabric.restored_from or made_at)
        fabrics.request_discovery(tx, fabric)
    return [fabric.name for fabric in found]
