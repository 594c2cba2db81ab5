"""The routes with which an agent moves a user's job's files. See `domain/user_jobs/agents.py`."""

import asyncio
from typing import Annotated

from fastapi import Path, Request
from fastapi.responses import FileResponse

from rackweave.api import job_files, routing
from rackweave.api.call import Caller, PostCaller, errors
from rackweave.api.routes.user_jobs import FileDigest
from rackweave.control.user_jobs import agent_files
from rackweave.domain.errors import Code
from rackweave.domain.user_jobs.agents import OutputChanges, Outputs, StoredFile, Variables

router = routing.router("agent")

AttemptId = Annotated[str, Path(description="The id of an attempt that this host is running.")]

_IF_MISSING = errors(Code.WRONG_STATE)


@router.get("/agent/jobs/{attempt}/code", openapi_extra=_IF_MISSING, **job_files.SENDS_A_FILE)
async def download_attempt_code(attempt: AttemptId, call: Caller) -> FileResponse:
    """For a host's agent: download the job's working folder, as a gzipped tar."""
    return await job_files.send(call, await call.read(agent_files.code_file_id, attempt))


@router.get("/agent/jobs/{attempt}/variables", openapi_extra=_IF_MISSING)
async def get_attempt_variables(attempt: AttemptId, call: Caller) -> Variables:
    """For a host's agent: read the job's environment variables and secrets."""
    return await call.read(agent_files.variables, call.service.job_folder, attempt)


@router.get("/agent/jobs/{attempt}/outputs")
async def get_attempt_outputs(attempt: AttemptId, call: Caller) -> Outputs:
    """For a host's agent: list the output folder that the attempt starts with."""
    return await call.read(agent_files.list_outputs, attempt)


@router.get(
    "/agent/jobs/{attempt}/files/{digest}", openapi_extra=_IF_MISSING, **job_files.SENDS_A_FILE
)
async def download_attempt_file(
    attempt: AttemptId, digest: FileDigest, call: Caller
) -> FileResponse:
    """For a host's agent: download one file of the output folder."""
    return await job_files.send(call, await call.read(agent_files.output_file_id, attempt, digest))


@router.post("/agent/jobs/{attempt}/files", status_code=201, openapi_extra=routing.file_body({}))
async def upload_attempt_file(attempt: AttemptId, request: Request, call: Caller) -> StoredFile:
    """For a host's agent: send the content of one output file. This is safe to repeat."""
    allowed = await call.read(agent_files.allowance, call.service.job_folder, attempt)
    return await job_files.receive(request, call, allowed)


@router.post("/agent/jobs/{attempt}/outputs", status_code=204, openapi_extra=_IF_MISSING)
async def change_attempt_outputs(
    attempt: AttemptId, changes: OutputChanges, call: PostCaller
) -> None:
    """For a host's agent: apply changes to the output folder, all or none of them."""
    folder = call.service.job_folder
    unused = await call.write(agent_files.change_outputs, folder, attempt, changes)
    await asyncio.to_thread(folder.delete, unused)
