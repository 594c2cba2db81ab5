import asyncio
from functools import partial
from typing import Annotated

from fastapi import Path, Query, Request
from fastapi.responses import FileResponse

from rackweave.api import job_files, routing
from rackweave.api.call import Caller, InProject, OfOwner, Paging, PostCaller, Wait, errors, only
from rackweave.control.common.pages import bounded
from rackweave.control.user_jobs import outputs, uploads, user_jobs
from rackweave.domain.common.ids import new_id
from rackweave.domain.errors import Code
from rackweave.domain.jobs import LogPage
from rackweave.domain.states import UserJobState
from rackweave.domain.user_jobs.agents import StoredFile
from rackweave.domain.user_jobs.user_jobs import Job, JobPage, JobSpec, OutputFilePage

router = routing.router("jobs")

JobReference = Annotated[str, Path(description="A job's id, or a name for the latest with it.")]
FileDigest = Annotated[str, Path(description="The SHA-256 of the content, in hexadecimal.")]
ForProject = Annotated[str | None, only("Default: the caller's only project, or `default`.")]

_BY_NAME = errors(Code.AMBIGUOUS_NAME)
_BY_NAME_AND_STATE = errors(Code.AMBIGUOUS_NAME, Code.WRONG_STATE)


@router.post(
    "/uploads",
    status_code=201,
    openapi_extra=routing.file_body({}) | errors(Code.NOT_FOUND),
)
async def upload_code(request: Request, call: Caller, project: ForProject = None) -> StoredFile:
    """Store a working folder, as a gzipped tar, for a project's jobs. This is safe to repeat.

    It may hold 256 MiB in 20,000 files, and is kept for a week after its last use.
    """
    allowed = await call.read(uploads.allowance_for_code, call.service.job_folder, project)
    return await job_files.receive(request, call, allowed)


@router.get("/uploads/{digest}")
async def get_upload(digest: FileDigest, call: Caller, project: ForProject = None) -> StoredFile:
    """Find out whether a project has an upload, and so need not send it again."""
    return await call.read(uploads.get, call.service.job_folder, digest, project)


@router.post(
    "/jobs",
    status_code=202,
    openapi_extra=errors(
        Code.NOT_FOUND,
        Code.AMBIGUOUS_NAME,
        Code.WRONG_STATE,
        Code.IN_USE,
        Code.INSUFFICIENT_CAPACITY,
        Code.QUOTA_EXCEEDED,
    ),
)
async def run_job(spec: JobSpec, call: PostCaller, wait: Wait = 0) -> Job:
    """Run a script of an upload. For admins and members.

    The server queues for its nodes, composes them, runs it, keeps its outputs and releases. It
    refuses a job that could never fit on the hosts whose agents allow jobs.
    """
    job_id = new_id("job")
    create = partial(call.once, Job, user_jobs.create, call.service.job_folder, job_id, spec)
    job = await job_files.with_variables(call, job_id, spec, create)
    return await call.settled(job, user_jobs.get, wait)


@router.get("/jobs", openapi_extra=errors(Code.NOT_FOUND))
async def list_jobs(
    call: Caller,
    paging: Paging,
    project: InProject = None,
    state: Annotated[UserJobState | None, Query(description="Only in this state.")] = None,
    owner: OfOwner = None,
) -> JobPage:
    """List jobs. A member sees those of their own projects."""
    return await call.read(bounded(user_jobs.page), paging, project, state, owner)


@router.get("/jobs/{job}", openapi_extra=_BY_NAME)
async def get_job(job: JobReference, call: Caller, wait: Wait = 0) -> Job:
    """Read a job. It has settled when `succeeded`, `failed` or `cancelled`."""
    return await call.settled(await call.read(user_jobs.get, job), user_jobs.get, wait)


@router.get("/jobs/{job}/logs", openapi_extra=_BY_NAME)
async def list_job_logs(
    job: JobReference,
    call: Caller,
    paging: Paging,
    after: Annotated[int, Query(ge=0, le=10**9, description="Only lines after this number.")] = 0,
) -> LogPage:
    """Read what all attempts have printed. To follow it, pass the last line's number as `after`."""
    return await call.read(bounded(user_jobs.log_page), paging, job, after)


@router.post("/jobs/{job}/cancel", status_code=202, openapi_extra=_BY_NAME_AND_STATE)
async def cancel_job(job: JobReference, call: PostCaller, wait: Wait = 0) -> Job:
    """Cancel a job. It is `cancelled` once its outputs are saved and its nodes are released."""
    return await call.settled(await call.once(Job, user_jobs.cancel, job), user_jobs.get, wait)


@router.get("/jobs/{job}/outputs", openapi_extra=_BY_NAME)
async def list_job_outputs(job: JobReference, call: Caller, paging: Paging) -> OutputFilePage:
    """List a job's output folder, as it was last saved, in the order of the paths."""
    return await call.read(outputs.page, paging, job)


@router.get(
    "/jobs/{job}/outputs/{digest}", openapi_extra=_BY_NAME_AND_STATE, **job_files.SENDS_A_FILE
)
async def download_job_output(job: JobReference, digest: FileDigest, call: Caller) -> FileResponse:
    """Download one file of a job's output folder. For admins and members."""
    return await job_files.send(call, await call.read(outputs.file_id, job, digest))


@router.delete("/jobs/{job}/outputs", status_code=204, openapi_extra=_BY_NAME_AND_STATE)
async def delete_job_outputs(job: JobReference, call: Caller) -> None:
    """Delete the outputs of a job that has ended, which makes room for the project's others."""
    await asyncio.to_thread(call.service.job_folder.delete, await call.write(outputs.delete, job))
