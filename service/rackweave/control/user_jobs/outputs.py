"""Use cases for a job's output folder: reading it, changing it, and deleting it.

A change returns the ids of the files that nothing needs any more. The caller deletes those from
the `JobFolder`, once the transaction has committed.
"""

from collections.abc import Collection
from datetime import datetime
from pathlib import PurePosixPath

from rackweave import store
from rackweave.control.common import lookup
from rackweave.control.events import events
from rackweave.domain.common import sizes
from rackweave.domain.common.pages import PageRequest
from rackweave.domain.errors import Code, Refusal
from rackweave.domain.identity.access import READERS, WRITERS, Principal
from rackweave.domain.user_jobs.agents import MOST_OUTPUT_FILES, OutputChanges, OutputFile
from rackweave.domain.user_jobs.user_jobs import OutputFilePage
from rackweave.store.records.user_jobs import OutputEntry, UserJobRecord
from rackweave.store.transaction import Tx

_JOBS_IN_A_BATCH = 10


def as_file(entry: OutputEntry) -> OutputFile:
    return OutputFile(path=entry.path, digest=entry.digest, bytes=entry.bytes)


def page(tx: Tx, who: Principal, request: PageRequest, reference: str) -> OutputFilePage:
    who.require(*READERS)
    entries = store.job_files.outputs(tx, lookup.user_job(tx, who, reference).id)
    items, cursor = store.paging.part(entries, request)
    return OutputFilePage(items=[as_file(entry) for entry in items], next_cursor=cursor)


def to_download(tx: Tx, who: Principal, reference: str) -> list[OutputEntry]:
    who.require(*WRITERS)  # A viewer's token is for monitoring, and gets nobody's model.
    return store.job_files.outputs(tx, lookup.user_job(tx, who, reference).id)


def file_id(tx: Tx, who: Principal, reference: str, digest: str) -> str:
    who.require(*WRITERS)
    return file_id_in(tx, lookup.user_job(tx, who, reference).id, digest)


def file_id_in(tx: Tx, job_id: str, digest: str) -> str:
    if (entry := store.job_files.output_with(tx, job_id, digest)) is None:
        raise Refusal(Code.NOT_FOUND, "the job's outputs have no such file, or no longer do")
    return entry.file_id


def too_large(most_bytes: int) -> str:
    return f"a job's outputs may be at most {sizes.humanize(most_bytes)}"


def change(tx: Tx, job: UserJobRecord, changes: OutputChanges, most_bytes: int) -> list[str]:
    """Apply one node's changes to the folder of a locked job."""
    files = store.job_files.by_digests(tx, job.project_id, {f.digest for f in changes.written})
    written = {}
    for index, each in enumerate(changes.written):
        if (file := files.get(each.digest)) is None:
            message = "its content has not been sent"
            raise Refusal.of_field(f"written[{index}]", message, Code.WRONG_STATE)
        file.keep_until = tx.now  # From now on it lasts as long as an output folder has it.
        written[each.path] = OutputEntry(each.path, file.id, file.digest, file.bytes)
    store.job_files.save(tx, *files.values())

    folders = {folder for path in written for folder in _folders_above(path)}
    if clashes := folders & written.keys():
        raise Refusal.of_field("written", f"{min(clashes)} is both a file and a folder")
    # A file also takes the place of a folder of its name, and a folder that of a file.
    replaced = {*changes.removed, *written, *folders}
    before = store.job_files.outputs(tx, job.id)
    kept = [
        entry
        for entry in before
        if entry.path not in replaced and written.keys().isdisjoint(_folders_above(entry.path))
    ]
    after = [*kept, *written.values()]
    if len(after) > MOST_OUTPUT_FILES:
        message = f"a job's outputs may be at most {MOST_OUTPUT_FILES:,} files"
        raise Refusal(Code.BODY_TOO_LARGE, message)
    if sum(entry.bytes for entry in after) > most_bytes:
        raise Refusal(Code.BODY_TOO_LARGE, too_large(most_bytes))
    return [*_replace(tx, job, before, after), *_abandon(tx, job.project_id, changes.abandoned)]


def _abandon(tx: Tx, project_id: str, digests: Collection[str]) -> list[str]:
    if not digests:
        return []
    files = store.job_files.by_digests(tx, project_id, digests).values()
    for file in files:
        file.keep_until = tx.now
    store.job_files.save(tx, *files)
    return store.job_files.delete_unused(tx, [file.id for file in files])


def _folders_above(path: str) -> list[str]:
    return [str(parent) for parent in PurePosixPath(path).parents]


def _replace(
    tx: Tx, job: UserJobRecord, before: Collection[OutputEntry], after: Collection[OutputEntry]
) -> list[str]:
    removed, added = set(before) - set(after), set(after) - set(before)
    paths = [entry.path for entry in removed]
    store.job_files.change_outputs(tx, job.id, paths, {each.path: each.file_id for each in added})
    job.output_files, job.output_bytes = len(after), sum(entry.bytes for entry in after)
    store.user_jobs.save(tx, job)
    return store.job_files.delete_unused(tx, {entry.file_id for entry in removed})


def start_with_those_of(tx: Tx, who: Principal, job: UserJobRecord, reference: str) -> None:
    """Save a new job with the output folder of an earlier one. They share the stored content."""
    found = lookup.user_job(tx, who, reference, "resume", job.project_id)
    earlier = store.user_jobs.lock(tx, found.id)
    store.user_jobs.save(tx, job)  # Only now, or a name that both have would find the new one.
    if not earlier.state.settled:
        message = f"job {earlier.id} is still {earlier.state}"
        raise Refusal.of_field("resume", message, Code.WRONG_STATE)
    if not (entries := store.job_files.outputs(tx, earlier.id)):
        raise Refusal.of_field("resume", f"job {earlier.id} has no outputs", Code.WRONG_STATE)
    _replace(tx, job, [], entries)


def delete(tx: Tx, who: Principal, reference: str) -> list[str]:
    """Delete the outputs of a job that has ended. This is safe to repeat."""
    who.require(*WRITERS)
    job = store.user_jobs.lock(tx, lookup.user_job(tx, who, reference).id)
    who.require_owner_or_lead(job, f"job {job.name}")
    if not job.state.settled:
        raise Refusal(Code.WRONG_STATE, f"job {job.id} is still {job.state}; cancel it first")
    return _delete(tx, who, job)


def delete_old(tx: Tx, before: datetime) -> list[str] | None:
    """Delete the outputs of a few jobs that ended before this time. None if there is none left."""
    if not (old := store.user_jobs.with_outputs_from_before(tx, before, _JOBS_IN_A_BATCH)):
        return None
    return [key for each in old for key in _delete(tx, None, store.user_jobs.lock(tx, each))]


def _delete(tx: Tx, who: Principal | None, job: UserJobRecord) -> list[str]:
    if job.output_files:
        message = f"{sizes.humanize(job.output_bytes)}{'' if who else ', for their age'}"
        events.record(tx, who, "job.outputs_deleted", job, message)
    job.outputs_deleted_at = job.outputs_deleted_at or tx.now
    return _replace(tx, job, store.job_files.outputs(tx, job.id), [])
