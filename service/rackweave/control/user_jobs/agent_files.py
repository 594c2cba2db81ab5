"""Use cases for the agent that runs an attempt: its code, its variables and its outputs."""

from datetime import timedelta

from rackweave import store
from rackweave.control.jobs import dispatch
from rackweave.control.user_jobs import outputs, uploads
from rackweave.control.user_jobs.folder import JobFolder
from rackweave.domain.errors import Code, Refusal
from rackweave.domain.identity.access import Principal
from rackweave.domain.user_jobs.agents import OutputChanges, Outputs, Variables
from rackweave.store.records.user_jobs import UserJobRecord
from rackweave.store.transaction import Tx

# How long content may wait for the `OutputChanges` that names it.
_UNNAMED_KEPT = timedelta(hours=6)


def _job_of(tx: Tx, who: Principal, attempt_id: str) -> UserJobRecord:
    """The job of an attempt that the caller's host is running now."""
    runner = store.runners.on_host(tx, dispatch.own_host(who))
    attempt = store.jobs.get(tx, attempt_id) if runner and runner.job_id == attempt_id else None
    if attempt is None or attempt.user_job_id is None:
        raise Refusal(Code.NOT_FOUND, f"this host is not running '{attempt_id}'")
    return store.user_jobs.get(tx, attempt.user_job_id)


def code_file_id(tx: Tx, who: Principal, attempt_id: str) -> str:
    file_id = _job_of(tx, who, attempt_id).code_file_id
    assert file_id is not None, "a job ends only after its attempts"
    return file_id


def variables(tx: Tx, who: Principal, folder: JobFolder, attempt_id: str) -> Variables:
    job = _job_of(tx, who, attempt_id)
    return folder.load_variables(job.sweep_id or job.id) if job.variables else Variables()


def list_outputs(tx: Tx, who: Principal, attempt_id: str) -> Outputs:
    entries = store.job_files.outputs(tx, _job_of(tx, who, attempt_id).id)
    return Outputs(files=[outputs.as_file(entry) for entry in entries])


def output_file_id(tx: Tx, who: Principal, attempt_id: str, digest: str) -> str:
    return outputs.file_id_in(tx, _job_of(tx, who, attempt_id).id, digest)


def allowance(tx: Tx, who: Principal, folder: JobFolder, attempt_id: str) -> uploads.Allowance:
    project_id, most = _job_of(tx, who, attempt_id).project_id, folder.most_job_bytes
    return uploads.allowance(tx, folder, project_id, most, outputs.too_large(most), _UNNAMED_KEPT)


def change_outputs(
    tx: Tx, who: Principal, folder: JobFolder, attempt_id: str, changes: OutputChanges
) -> list[str]:
    job = store.user_jobs.lock(tx, _job_of(tx, who, attempt_id).id)
    _job_of(tx, who, attempt_id)  # Again: a host that was given up must not undo a later attempt.
    return outputs.change(tx, job, changes, folder.most_job_bytes)
