import asyncio
from typing import Annotated

from fastapi import Path, Query
from fastapi.responses import HTMLResponse

from rackweave import reports
from rackweave.api import html_reports, job_files, routing, spreadsheets
from rackweave.api.call import Caller, InProject, OfOwner, Paging, PostCaller, Wait, errors
from rackweave.api.spreadsheets import Bom, CsvResponse
from rackweave.control.common.pages import bounded
from rackweave.control.sweeps import sweeps
from rackweave.domain.benchmarks.reports import ReportedPoint, SweepReport
from rackweave.domain.common.ids import new_id
from rackweave.domain.common.pages import Page, PageRequest
from rackweave.domain.errors import Code
from rackweave.domain.states import SweepState
from rackweave.domain.sweeps.experiments import Suite, SuitePage
from rackweave.domain.sweeps.sweeps import Sweep, SweepPage, SweepPlan, SweepSpec

router = routing.router("sweeps")

SweepRef = Annotated[str, Path(description="A sweep's id, or a name for the latest to have it.")]

_OF_A_SPEC = (Code.NOT_FOUND, Code.AMBIGUOUS_NAME, Code.WRONG_STATE)


@router.post(
    "/sweeps",
    status_code=202,
    openapi_extra=errors(*_OF_A_SPEC, Code.NAME_TAKEN, Code.INSUFFICIENT_CAPACITY, Code.IN_USE),
)
async def run_sweep(spec: SweepSpec, call: PostCaller, wait: Wait = 0) -> Sweep:
    """Start a sweep. For admins and members.

    The server composes nodes for each point, runs its benchmark or your script, and releases them
    at the end, all in the name of this token. A sweep none of whose points could run is refused.
    """
    key = new_id("swp")

    async def create() -> Sweep:
        return await call.once(Sweep, sweeps.create, call.service.job_folder, key, spec)

    made = job_files.with_variables(call, key, spec.program, create) if spec.program else create()
    return await call.settled(await made, sweeps.get, wait)


@router.post("/sweep-plans", openapi_extra=errors(*_OF_A_SPEC))
async def plan_sweep(spec: SweepSpec, call: PostCaller) -> SweepPlan:
    """List a sweep's points, and say which would be skipped at present. Changes nothing."""
    return await call.read(sweeps.plan, spec)


@router.get("/sweeps", openapi_extra=errors(Code.NOT_FOUND))
async def list_sweeps(
    call: Caller,
    paging: Paging,
    state: Annotated[SweepState | None, Query(description="Only in this state.")] = None,
    project: InProject = None,
    owner: OfOwner = None,
) -> SweepPage:
    """List sweeps. A member sees those of their own projects."""
    return await call.read(bounded(sweeps.page), paging, project, state, owner)


@router.get("/sweeps/{sweep}", openapi_extra=errors(Code.AMBIGUOUS_NAME))
async def get_sweep(sweep: SweepRef, call: Caller, wait: Wait = 0) -> Sweep:
    """Read a sweep. It has settled when `succeeded`, `failed` or `cancelled`."""
    return await call.settled(await call.read(sweeps.get, sweep), sweeps.get, wait)


@router.get("/sweeps/{sweep}/report", openapi_extra=errors(Code.AMBIGUOUS_NAME))
async def get_sweep_report(sweep: SweepRef, call: Caller) -> SweepReport:
    """Read a sweep's points so far, with scaling efficiency and the published figures."""
    return await call.read(sweeps.report, sweep)


@router.get(
    "/sweeps/{sweep}/report.csv",
    response_class=CsvResponse,
    openapi_extra=errors(Code.AMBIGUOUS_NAME),
)
async def export_sweep_csv(sweep: SweepRef, call: Caller, bom: Bom = False) -> CsvResponse:
    """Export a sweep's points as CSV."""
    report = await call.read(sweeps.report, sweep)

    async def only_page(_: PageRequest) -> Page[ReportedPoint]:
        return Page(items=report.points, next_cursor=None)

    return await spreadsheets.of_pages(report.sweep.name, ReportedPoint, only_page, bom)


@router.get(
    "/sweeps/{sweep}/report.html",
    response_class=HTMLResponse,
    openapi_extra=errors(Code.AMBIGUOUS_NAME),
)
async def export_sweep_html(sweep: SweepRef, call: Caller) -> HTMLResponse:
    """Export a sweep's report with its charts, as one self-contained HTML file."""
    report = await call.read(sweeps.report, sweep)
    return html_reports.respond(await asyncio.to_thread(reports.sweep_file, report))


@router.post(
    "/sweeps/{sweep}/cancel",
    status_code=202,
    openapi_extra=errors(Code.AMBIGUOUS_NAME, Code.WRONG_STATE),
)
async def cancel_sweep(sweep: SweepRef, call: PostCaller, wait: Wait = 0) -> Sweep:
    """Cancel a sweep. It is `cancelled` once its run has ended and its nodes are released."""
    return await call.settled(await call.once(Sweep, sweeps.cancel, sweep), sweeps.get, wait)


@router.get("/suites")
async def list_suites(call: Caller, paging: Paging) -> SuitePage:
    """List the bundled suites."""
    return await call.read(sweeps.suite_page, paging)


@router.get("/suites/{suite}")
async def get_suite(
    suite: Annotated[str, Path(description="A suite's name.")], call: Caller
) -> Suite:
    """Read a suite. The reply is also a body for `POST /v1/sweeps`, to start your own from."""
    return await call.read(sweeps.suite, suite)
