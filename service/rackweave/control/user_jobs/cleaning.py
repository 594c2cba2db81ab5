"""Deleting old outputs, unused uploads, and what a crash or a restore has left in the folder."""

from datetime import UTC, datetime, timedelta
from pathlib import Path

from rackweave import store
from rackweave.control.user_jobs import outputs
from rackweave.control.user_jobs.folder import JobFolder
from rackweave.domain.common.ids import is_id, made_at
from rackweave.store.database import Database

# Variables are saved just before their job or sweep is.
_LONGEST_REQUEST = timedelta(minutes=5)
_LONGEST_UPLOAD = timedelta(days=1)


def clean(database: Database, folder: JobFolder, keep: timedelta | None) -> None:
    """`keep` is how long an ended job's outputs are kept. None means for ever."""
    now = datetime.now(UTC)
    if keys := _ids_in(folder.variables):
        is_live = database.read(store.user_jobs.are_live, keys)
        is_live |= database.read(store.sweeps.are_live, keys)
        for key in keys:
            if not is_live.get(key, now - made_at(key) < _LONGEST_REQUEST):
                folder.delete_variables(key)
    if not (file_ids := _ids_in(folder.files)):
        return
    while keep and (unused := database.write(outputs.delete_old, now - keep)) is not None:
        folder.delete(unused)
    folder.delete(database.write(store.job_files.delete_unused))
    # A file with no row is kept as long as outputs are: the database may be about to be restored.
    if keep:
        old = {key for key in file_ids if now - made_at(key) > max(keep, _LONGEST_UPLOAD)}
        folder.delete(old - database.read(store.job_files.known, old))


def _ids_in(folder: Path) -> list[str]:
    return [path.name for path in folder.glob("*") if is_id(path.name)]
