"""Sweeps: the list, one with its charts, and its reports."""

import asyncio

from starlette.responses import Response

from rackweave import reports
from rackweave.api.routes import sweeps as routes
from rackweave.console.filters import url
from rackweave.console.page_context import PageContext, go_to
from rackweave.console.section import Section
from rackweave.control.sweeps import sweeps
from rackweave.domain.states import SweepState

section = Section()


@section.get("/sweeps")
async def listing(ctx: PageContext) -> Response:
    project, state = ctx.fields.text("project"), ctx.fields.choice("state", SweepState)
    found = await ctx.read_page(sweeps.page, ctx.paging(), project, state, ctx.owner)
    return await ctx.page("sweeps/list.html", sweeps=found, states=list(SweepState))


@section.get("/sweeps/{sweep}")
async def show(ctx: PageContext, sweep: str) -> Response:
    report = await ctx.read(sweeps.report, sweep)
    runs_at = url("jobs" if report.sweep.script else "benchmarks", "")
    return await ctx.page(
        "sweeps/sweep.html",
        refresh=60 if report.sweep.settled else 2,
        sweep=report.sweep,
        findings=await asyncio.to_thread(reports.sweep_findings, report, runs_at),
    )


@section.download("/sweeps/{sweep}/report.html")
async def report_html(ctx: PageContext, sweep: str) -> Response:
    return await routes.export_sweep_html(sweep, ctx)


@section.download("/sweeps/{sweep}/report.csv")
async def report_csv(ctx: PageContext, sweep: str) -> Response:
    return await routes.export_sweep_csv(sweep, ctx, bom=True)


@section.get("/sweeps/{sweep}/cancel")
async def confirm_cancel(ctx: PageContext, sweep: str) -> Response:
    found = await ctx.read(sweeps.get, sweep)
    ctx.require_may_change(found.project, found.owner, found.name)
    ctx.require_unfinished(found, found.name)
    return await ctx.page("sweeps/cancel.html", sweep=found)


@section.post("/sweeps/{sweep}/cancel")
async def cancel(ctx: PageContext, sweep: str) -> Response:
    return go_to("sweeps", (await ctx.write(sweeps.cancel, sweep)).id)
