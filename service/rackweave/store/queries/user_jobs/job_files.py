"""The index of the content that projects have stored, and of each job's output folder."""

from collections.abc import Collection, Mapping

import sqlalchemy as sa

from rackweave.store.queries.common import Mapper, among
from rackweave.store.records.user_jobs import FileRecord, OutputEntry
from rackweave.store.tables import job_files, job_outputs, sweeps, user_jobs
from rackweave.store.transaction import Tx

_FILE = Mapper(FileRecord, job_files)
_OF_PROJECT = job_files.c.project_id == sa.bindparam("project")
_BY_DIGESTS = _FILE.select().where(_OF_PROJECT, among(job_files.c.digest, "digests"))
_OF_JOB = job_outputs.c.user_job_id == sa.bindparam("job")
_OUTPUTS = (
    sa.select(*job_outputs.c["path", "file_id"], *job_files.c["digest", "bytes"])
    .join_from(job_outputs, job_files)
    .where(_OF_JOB)
)
_IS_USED = sa.or_(
    *(
        sa.exists().where(user == job_files.c.id)
        for user in (job_outputs.c.file_id, user_jobs.c.code_file_id, sweeps.c.code_file_id)
    )
)

save = _FILE.save


def by_digests(tx: Tx, project_id: str, digests: Collection[str]) -> dict[str, FileRecord]:
    """The project's files with these digests, locked so that they are not deleted meanwhile."""
    query = _BY_DIGESTS.with_for_update(key_share=True)
    found = _FILE.all(tx, query, project=project_id, digests=list(digests))
    return {file.digest: file for file in found}


def find(tx: Tx, project_id: str, digest: str) -> FileRecord | None:
    return _FILE.first(tx, _BY_DIGESTS, project=project_id, digests=[digest])


def bytes_of(tx: Tx, project_id: str) -> int:
    total = sa.select(sa.func.coalesce(sa.func.sum(job_files.c.bytes), 0)).where(_OF_PROJECT)
    return int(tx.one(total, project=project_id)[0])


def known(tx: Tx, file_ids: Collection[str]) -> set[str]:
    query = sa.select(job_files.c.id).where(among(job_files.c.id, "ids"))
    return set(tx.scalars(query, ids=list(file_ids)))


def delete_unused(tx: Tx, file_ids: Collection[str] | None = None) -> list[str]:
    """Delete the rows, among these or all, that nothing needs. Returns their ids."""
    unused = job_files.delete().where(job_files.c.keep_until <= tx.now, ~_IS_USED)
    if file_ids is None:
        return tx.scalars(unused.returning(job_files.c.id))
    chosen = unused.where(among(job_files.c.id, "ids")).returning(job_files.c.id)
    return tx.scalars(chosen, ids=list(file_ids))


def outputs(tx: Tx, job_id: str) -> list[OutputEntry]:
    return sorted(map(OutputEntry._make, tx.all(_OUTPUTS, job=job_id)))


def output_with(tx: Tx, job_id: str, digest: str) -> OutputEntry | None:
    row = tx.first(_OUTPUTS.where(job_files.c.digest == digest).limit(1), job=job_id)
    return OutputEntry._make(row) if row else None


def change_outputs(tx: Tx, job_id: str, removed: Collection[str], added: Mapping[str, str]) -> None:
    """Remove paths from a job's output folder, and then add others, each with its file's id."""
    leaving = job_outputs.delete().where(_OF_JOB, among(job_outputs.c.path, "paths"))
    tx.run(leaving, job=job_id, paths=list(removed))
    rows = [{"user_job_id": job_id, "path": path, "file_id": key} for path, key in added.items()]
    tx.run_many(job_outputs.insert(), rows)
