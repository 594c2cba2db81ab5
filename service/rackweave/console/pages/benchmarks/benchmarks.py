"""Benchmarks: the list, one benchmark's progress, and its report."""

import asyncio

from starlette.responses import Response

from rackweave import reports
from rackweave.api.routes import benchmarks as routes
from rackweave.console.fields import validated
from rackweave.console.page_context import PageContext, go_to
from rackweave.console.section import Section
from rackweave.control.benchmarks import benchmarks, results
from rackweave.control.compositions import compositions
from rackweave.control.sweeps import sweeps
from rackweave.domain.benchmarks.reports import ComparisonSpec
from rackweave.domain.benchmarks.workloads import Workload
from rackweave.domain.common.ids import is_id
from rackweave.domain.common.pages import Order, PageRequest
from rackweave.domain.states import BenchmarkState
from rackweave.reports import words

_LATEST_SWEEPS = PageRequest(5, order=Order.NEWEST)
_LOG_LINES = 200

section = Section()


def selection(ctx: PageContext) -> results.Selection:
    fields = ctx.fields
    return results.Selection(
        project=fields.text("project"),
        composition=fields.text("composition"),
        sweep=fields.text("sweep"),
        state=fields.choice("state", BenchmarkState),
        workload=fields.choice("workload", Workload),
        behind=fields.flag("behind") or None,
        owner=ctx.owner,
    )


@section.get("/benchmarks")
async def listing(ctx: PageContext) -> Response:
    only = selection(ctx)
    # Only an id is looked up, since a name may stand for several compositions.
    key = only.composition or ""
    named = await ctx.read_or_none(compositions.get, key) if is_id(key) else None
    return await ctx.page(
        "benchmarks/list.html",
        runs=await ctx.read_page(results.summary_page, ctx.paging(), only),
        sweeps=await ctx.read_page(sweeps.page, _LATEST_SWEEPS, only.project, None),
        composition=named,
        is_filtered=any(vars(only).values()),
        states=list(BenchmarkState),
        workloads=words.WORKLOADS,
    )


@section.get("/benchmarks/compare")
async def compare(ctx: PageContext) -> Response:
    comparison, ticked = None, ctx.fields.all("id")
    if len(ticked) > 1:
        spec = validated(ComparisonSpec, {"benchmarks": ticked})
        comparison = await ctx.read(results.compare, spec)
    return await ctx.page(
        "benchmarks/compare.html",
        refresh=0,
        comparison=comparison,
        workloads=words.WORKLOADS,
        plain=words.plain,
    )


@section.get("/benchmarks/{benchmark}")
async def run(ctx: PageContext, benchmark: str) -> Response:
    found, samples = await ctx.read(benchmarks.with_samples, benchmark)
    log = await ctx.read(benchmarks.log_page, ctx.paging(_LOG_LINES), benchmark, 0)
    return await ctx.page(
        "benchmarks/run.html",
        # Progress and log lines come with no event.
        refresh=1 if found.state is BenchmarkState.RUNNING else 30 if found.settled else 3,
        run=found,
        workloads=words.WORKLOADS,
        findings=await asyncio.to_thread(reports.benchmark_findings, found, samples),
        log=log,
    )


@section.download("/benchmarks/{benchmark}/report.html")
async def report(ctx: PageContext, benchmark: str) -> Response:
    return await routes.export_benchmark_html(benchmark, ctx)


@section.get("/benchmarks/{benchmark}/cancel")
async def confirm_cancel(ctx: PageContext, benchmark: str) -> Response:
    found = await ctx.read(benchmarks.get, benchmark)
    ctx.require_may_change(found.project, found.owner, found.id)
    ctx.require_unfinished(found, "the run")
    return await ctx.page("benchmarks/cancel.html", run=found, workloads=words.WORKLOADS)


@section.post("/benchmarks/{benchmark}/cancel")
async def cancel(ctx: PageContext, benchmark: str) -> Response:
    return go_to("benchmarks", (await ctx.write(benchmarks.cancel, benchmark)).id)
