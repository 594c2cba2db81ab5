"""Users' jobs: the list, and one with its log, its measurements and its outputs."""

import asyncio
import tarfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from urllib.parse import quote

from starlette.responses import Response, StreamingResponse

from rackweave import reports
from rackweave.api.routes import user_jobs as routes
from rackweave.console.page_context import PageContext, go_to
from rackweave.console.section import Section
from rackweave.control.user_jobs import outputs, user_jobs
from rackweave.domain.common.pages import Order
from rackweave.domain.identity.access import WRITERS
from rackweave.domain.states import UserJobState

_LOG_LINES = 200
_PIECE_BYTES = 2**20

section = Section()


@section.get("/jobs")
async def listing(ctx: PageContext) -> Response:
    project, state = ctx.fields.text("project"), ctx.fields.choice("state", UserJobState)
    found = await ctx.read_page(user_jobs.page, ctx.paging(), project, state, ctx.owner)
    return await ctx.page("jobs/list.html", jobs=found, states=list(UserJobState))


@section.get("/jobs/{job}")
async def show(ctx: PageContext, job: str) -> Response:
    found = await ctx.read(user_jobs.get, job)
    return await ctx.page(
        "jobs/job.html",
        refresh=30 if found.settled else 1,  # Progress and log lines come with no event.
        job=found,
        findings=await asyncio.to_thread(reports.job_findings, found),
        files=await ctx.read(outputs.page, ctx.paging(20, Order.OLDEST, "files"), found.id),
        log=await ctx.read(user_jobs.log_page, ctx.paging(_LOG_LINES), found.id, 0),
    )


@section.download("/jobs/{job}/outputs/{digest}")
async def download(ctx: PageContext, job: str, digest: str) -> Response:
    response = await routes.download_job_output(job, digest, ctx)
    name = quote(ctx.fields.text("name") or digest, safe="")  # Several files may share a digest.
    response.headers["Content-Disposition"] = f"attachment; filename*=UTF-8''{name}"
    return response


@section.download("/jobs/{job}/outputs.tar")
async def download_all(ctx: PageContext, job: str) -> Response:
    ctx.who.require(*WRITERS)
    found, folder = await ctx.read(user_jobs.get, job), ctx.service.job_folder
    entries = await ctx.read(outputs.to_download, found.id)
    name = f"{found.name}-{found.id[-8:]}"
    files = await asyncio.to_thread(
        lambda: [(f"{name}/{entry.path}", folder.path_of(entry.file_id)) for entry in entries]
    )
    headers = {"Content-Disposition": f'attachment; filename="{name}.tar"'}
    return StreamingResponse(_tar(files), media_type="application/x-tar", headers=headers)


def _tar(files: Sequence[tuple[str, Path]]) -> Iterator[bytes]:
    """Write an archive a piece at a time. `TarFile` can only write a whole member at once."""
    for name, path in files:
        header, facts = tarfile.TarInfo(name), path.stat()
        header.size, header.mtime = facts.st_size, int(facts.st_mtime)
        yield header.tobuf()
        with path.open("rb") as file:
            while piece := file.read(_PIECE_BYTES):
                yield piece
        yield bytes(-header.size % tarfile.BLOCKSIZE)
    yield bytes(2 * tarfile.BLOCKSIZE)


@section.get("/jobs/{job}/cancel")
async def confirm_cancel(ctx: PageContext, job: str) -> Response:
    found = await ctx.read(user_jobs.get, job)
    ctx.require_may_change(found.project, found.owner, found.name)
    ctx.require_unfinished(found, found.name)
    return await ctx.page("jobs/cancel.html", job=found)


@section.post("/jobs/{job}/cancel")
async def cancel(ctx: PageContext, job: str) -> Response:
    return go_to("jobs", (await ctx.write(user_jobs.cancel, job)).id)


@section.get("/jobs/{job}/delete-outputs")
async def confirm_deleting(ctx: PageContext, job: str) -> Response:
    found = await ctx.read(user_jobs.get, job)
    ctx.require_may_change(found.project, found.owner, found.name)
    return await ctx.page("jobs/delete_outputs.html", job=found)


@section.post("/jobs/{job}/delete-outputs")
async def delete_outputs(ctx: PageContext, job: str) -> Response:
    await routes.delete_job_outputs(job, ctx)
    return go_to("jobs", job)
