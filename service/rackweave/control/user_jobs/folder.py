"""The folder that holds jobs' uploads, outputs and environment variables.

`files/ID` is the content of a row of the table `job_files`. `variables/ID` lasts as long as its
job or sweep. Variables are not in the database, so that no backup or replica holds a secret.
"""

import hashlib
import os
import shutil
from collections.abc import Iterable
from pathlib import Path

from rackweave.common import durable
from rackweave.domain.common.ids import new_id
from rackweave.domain.errors import Code, Refusal
from rackweave.domain.user_jobs.agents import StoredFile, Variables
from rackweave.settings import ServerSettings

_GIB = 2**30
# The database may be on the same disk.
_LEAST_FREE_BYTES = _GIB


class JobFolder:
    def __init__(self, settings: ServerSettings) -> None:
        self._root = settings.job_files_dir or settings.data_dir / "job-files"
        self.files, self.variables = self._root / "files", self._root / "variables"
        self.most_job_bytes = round(settings.job_outputs_gib * _GIB)
        self.most_project_bytes = round(settings.project_files_gib * _GIB)

    def _make(self, folder: Path) -> Path:
        self._root.mkdir(mode=0o700, parents=True, exist_ok=True)
        folder.mkdir(mode=0o700, exist_ok=True)
        return folder

    def receive(self) -> "Incoming":
        return Incoming(self._make(self.files))

    def has(self, file_id: str) -> bool:
        return (self.files / file_id).exists()

    def path_of(self, file_id: str) -> Path:
        if not self.has(file_id):
            raise _missing("the file is")
        return self.files / file_id

    def delete(self, file_ids: Iterable[str]) -> None:
        for file_id in file_ids:
            (self.files / file_id).unlink(missing_ok=True)

    def save_variables(self, job_id: str, variables: Variables) -> None:
        if variables.env or variables.secrets:
            with durable.replacing(self._make(self.variables) / job_id) as file:
                file.write(variables.model_dump_json().encode())

    def load_variables(self, job_id: str) -> Variables:
        try:
            return Variables.model_validate_json((self.variables / job_id).read_bytes())
        except FileNotFoundError:
            raise _missing("the job's variables are") from None

    def delete_variables(self, job_id: str) -> None:
        (self.variables / job_id).unlink(missing_ok=True)


class Incoming:
    """A file that is being received. It is deleted by `close`, unless it has been kept."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / new_id("fil")
        self._file = self._path.open("xb")
        self._hash = hashlib.sha256()
        self._size = 0

    def write(self, data: bytes) -> None:
        if shutil.disk_usage(self._path).free - len(data) < _LEAST_FREE_BYTES:
            raise Refusal(Code.BODY_TOO_LARGE, "the server's disk for jobs' files is full")
        self._file.write(data)
        self._hash.update(data)
        self._size += len(data)

    def finish(self) -> StoredFile:
        self._file.flush()
        os.fsync(self._file.fileno())
        return StoredFile(digest=self._hash.hexdigest(), bytes=self._size)

    def keep_as(self, file_id: str) -> None:
        self._path.replace(self._path.with_name(file_id))
        durable.sync_folder(self._path.parent)

    def close(self) -> None:
        self._path.unlink(missing_ok=True)
        self._file.close()


def _missing(what_is: str) -> Refusal:
    return Refusal(
        Code.WRONG_STATE,
        f"{what_is} not in this server's RACKWEAVE_JOB_FILES_DIR; all servers must share that "
        "folder, and a restore does not fill it",
    )
