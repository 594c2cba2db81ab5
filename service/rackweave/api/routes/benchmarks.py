import asyncio
from typing import Annotated

from fastapi import Depends, Path, Query
from fastapi.responses import HTMLResponse

from rackweave import reports
from rackweave.api import html_reports, routing
from rackweave.api.call import Caller, InProject, OfOwner, Paging, PostCaller, Wait, errors, only
from rackweave.control.benchmarks import benchmarks, results
from rackweave.control.common.pages import bounded
from rackweave.domain.benchmarks.benchmarks import (
    Benchmark,
    BenchmarkPage,
    BenchmarkSpec,
    SamplePage,
)
from rackweave.domain.benchmarks.workloads import Workload
from rackweave.domain.errors import Code
from rackweave.domain.jobs import LogPage
from rackweave.domain.states import BenchmarkState

router = routing.router("benchmarks")

BenchmarkId = Annotated[str, Path(description="A benchmark's id.")]


async def _selection(
    state: Annotated[BenchmarkState | None, Query(description="Only in this state.")] = None,
    composition: Annotated[
        str | None, only("Only on the composition of this id, or on all that have had this name.")
    ] = None,
    project: InProject = None,
    sweep: Annotated[str | None, only("Only this sweep's points, by name or id.")] = None,
    workload: Annotated[Workload | None, Query(description="Only of this workload.")] = None,
    behind: Annotated[
        bool | None, Query(description="Only those that fell behind a baseline, or did not.")
    ] = None,
    owner: OfOwner = None,
) -> results.Selection:
    return results.Selection(project, composition, sweep, state, workload, behind, owner)


Selected = Annotated[results.Selection, Depends(_selection)]


@router.post(
    "/benchmarks",
    status_code=202,
    openapi_extra=errors(Code.NOT_FOUND, Code.AMBIGUOUS_NAME, Code.WRONG_STATE, Code.IN_USE),
)
async def run_benchmark(spec: BenchmarkSpec, call: PostCaller, wait: Wait = 0) -> Benchmark:
    """Queue a run of a workload on a composition. For admins and members.

    Each host's agent runs them one at a time, oldest first, once the composition is `ready`.
    """
    queued = await call.once(Benchmark, benchmarks.create, spec)
    return await call.settled(queued, benchmarks.get, wait)


@router.get("/benchmarks", openapi_extra=errors(Code.NOT_FOUND, Code.AMBIGUOUS_NAME))
async def list_benchmarks(call: Caller, paging: Paging, only: Selected) -> BenchmarkPage:
    """List benchmarks. A member sees those of their own projects.

    Results are large, so a page ends before its `limit` once it has passed 4 MiB.
    """
    return await call.read(results.page, paging, only)


@router.get("/benchmarks/{benchmark}")
async def get_benchmark(benchmark: BenchmarkId, call: Caller, wait: Wait = 0) -> Benchmark:
    """Read a benchmark. It has settled when `succeeded`, `failed` or `cancelled`."""
    return await call.settled(await call.read(benchmarks.get, benchmark), benchmarks.get, wait)


@router.get("/benchmarks/{benchmark}/logs")
async def list_benchmark_logs(
    benchmark: BenchmarkId,
    call: Caller,
    paging: Paging,
    after: Annotated[int, Query(ge=0, le=10**9, description="Only lines after this number.")] = 0,
) -> LogPage:
    """Read what a run has printed so far. To follow it, pass the last line's number as `after`."""
    return await call.read(bounded(benchmarks.log_page), paging, benchmark, after)


@router.get("/benchmarks/{benchmark}/samples")
async def list_benchmark_samples(
    benchmark: BenchmarkId, call: Caller, paging: Paging
) -> SamplePage:
    """Read a training run's throughput and loss so far: up to 200 samples across the run."""
    return await call.read(benchmarks.sample_page, paging, benchmark)


@router.get("/benchmarks/{benchmark}/report.html", response_class=HTMLResponse)
async def export_benchmark_html(benchmark: BenchmarkId, call: Caller) -> HTMLResponse:
    """Export a benchmark with its charts, as one self-contained HTML file."""
    run, samples = await call.read(benchmarks.with_samples, benchmark)
    return html_reports.respond(await asyncio.to_thread(reports.benchmark_file, run, samples))


@router.post(
    "/benchmarks/{benchmark}/cancel", status_code=202, openapi_extra=errors(Code.WRONG_STATE)
)
async def cancel_benchmark(benchmark: BenchmarkId, call: PostCaller, wait: Wait = 0) -> Benchmark:
    """Cancel a benchmark. A running one is `cancelled` once all of its processes have ended."""
    asked = await call.once(Benchmark, benchmarks.cancel, benchmark)
    return await call.settled(asked, benchmarks.get, wait)
