"""Use cases for stored content: a working folder's upload, and what a project may still store.

Content is looked up within one project, so that nobody can use or even detect another's.
"""

from datetime import timedelta
from typing import NamedTuple

from rackweave import store
from rackweave.control.common import lookup
from rackweave.control.user_jobs.folder import JobFolder
from rackweave.domain.common import sizes
from rackweave.domain.common.ids import new_id
from rackweave.domain.errors import Code, Refusal
from rackweave.domain.identity.access import WRITERS, Principal
from rackweave.domain.user_jobs.agents import MOST_CODE_BYTES, StoredFile
from rackweave.store.records.user_jobs import FileRecord
from rackweave.store.transaction import Tx

_UPLOADS_KEPT = timedelta(days=7)
# An archive of files that do not compress is a little larger than they are.
_MOST_ARCHIVE_BYTES = MOST_CODE_BYTES + 16 * 2**20


class Allowance(NamedTuple):
    """What one request may store."""

    project_id: str
    most_bytes: int
    excess: Refusal
    """The answer to a request that sends more."""
    kept_for: timedelta


def allowance(
    tx: Tx, folder: JobFolder, project_id: str, most: int, limit: str, kept_for: timedelta
) -> Allowance:
    """Allow `most` bytes, as the message `limit` says, or less if the project has less room."""
    if (room := folder.most_project_bytes - store.job_files.bytes_of(tx, project_id)) < most:
        return Allowance(project_id, room, _project_is_full(folder), kept_for)
    return Allowance(project_id, most, Refusal(Code.BODY_TOO_LARGE, limit), kept_for)


def _project_is_full(folder: JobFolder) -> Refusal:
    return Refusal(
        Code.BODY_TOO_LARGE,
        f"a project may keep {sizes.humanize(folder.most_project_bytes)} of uploads and outputs; "
        "make room with `rackweave job delete-outputs`",
    )


def allowance_for_code(tx: Tx, who: Principal, folder: JobFolder, project: str | None) -> Allowance:
    who.require(*WRITERS)
    project_id = lookup.project_for_new_work(tx, who, project).id
    limit = f"an upload may be at most {sizes.humanize(MOST_CODE_BYTES)}"
    return allowance(tx, folder, project_id, _MOST_ARCHIVE_BYTES, limit, _UPLOADS_KEPT)


def add(tx: Tx, who: Principal, folder: JobFolder, allowed: Allowance, sent: StoredFile) -> str:
    """Record content that has been received, and return the id under which to keep it."""
    project_id, until = allowed.project_id, tx.now + allowed.kept_for
    file = store.job_files.by_digests(tx, project_id, [sent.digest]).get(sent.digest)
    if file is None:
        # Check again, since other requests may have used the room meanwhile.
        if store.job_files.bytes_of(tx, project_id) + sent.bytes > folder.most_project_bytes:
            raise _project_is_full(folder)
        file = FileRecord(id=new_id("fil"), project_id=project_id, keep_until=until, **dict(sent))
    file.keep_until = max(file.keep_until, until)
    store.job_files.save(tx, file)
    return file.id


def get(tx: Tx, who: Principal, folder: JobFolder, digest: str, project: str | None) -> StoredFile:
    who.require(*WRITERS)
    file = store.job_files.find(tx, lookup.project_for_new_work(tx, who, project).id, digest)
    if file is None or not folder.has(file.id):
        raise Refusal(Code.NOT_FOUND, "the project has no upload with this digest")
    return StoredFile.model_validate(file)


def use(tx: Tx, folder: JobFolder, project_id: str, digest: str) -> FileRecord:
    """Find the upload for a new job, and keep it for a while longer."""
    file = store.job_files.by_digests(tx, project_id, [digest]).get(digest)
    if file is None:
        raise Refusal.of_field("code", "the project has no upload with this digest", Code.NOT_FOUND)
    folder.path_of(file.id)  # Refuses now, and not when the job's turn has come.
    file.keep_until = tx.now + _UPLOADS_KEPT
    store.job_files.save(tx, file)
    return file
