"""Runs: the list, one as it goes on, and its report."""

import asyncio

from starlette.responses import Response

from rackweave import reports
from rackweave.api.routes import benchmarks as routes
from rackweave.console.fields import Fields
from rackweave.console.section import Section
from rackweave.console.visit import Visit, go_to
from rackweave.control import benchmarks, results, sweeps
from rackweave.domain.jobs import Workload
from rackweave.domain.pages import Order, PageRequest
from rackweave.domain.states import BenchmarkState
from rackweave.reports import words

_LATEST_SWEEPS = PageRequest(5, order=Order.NEWEST)
_LOG_LINES = 200

section = Section()


def selection(fields: Fields) -> results.Selection:
    return results.Selection(
        project=fields.text("project"),
        composition=fields.text("composition"),
        sweep=fields.text("sweep"),
        state=fields.choice("state", BenchmarkState),
        workload=fields.choice("workload", Workload),
        behind=fields.flag("behind") or None,
    )


@section.get("/benchmarks")
async def listing(visit: Visit) -> Response:
    only = selection(visit.fields)
    return await visit.page(
        "benchmarks/list.html",
        runs=await visit.read(results.summary_page, visit.paging(), only),
        sweeps=await visit.read(sweeps.page, _LATEST_SWEEPS, only.project, None),
        is_filtered=any(vars(only).values()),
        states=list(BenchmarkState),
        workloads=words.WORKLOADS,
    )


@section.get("/benchmarks/{benchmark}")
async def run(visit: Visit, benchmark: str) -> Response:
    found, samples = await visit.read(benchmarks.with_samples, benchmark)
    log = await visit.read(benchmarks.log_page, visit.paging(_LOG_LINES), benchmark, 0)
    return await visit.page(
        "benchmarks/run.html",
        # Progress and log lines come with no event.
        refresh=1 if found.state is BenchmarkState.RUNNING else 30 if found.settled else 3,
        run=found,
        workloads=words.WORKLOADS,
        findings=await asyncio.to_thread(reports.benchmark_findings, found, samples),
        log=log,
    )


@section.get("/benchmarks/{benchmark}/report.html")
async def report(visit: Visit, benchmark: str) -> Response:
    return await routes.export_benchmark_html(benchmark, visit)


@section.get("/benchmarks/{benchmark}/cancel")
async def confirm_cancel(visit: Visit, benchmark: str) -> Response:
    found = await visit.read(benchmarks.get, benchmark)
    return await visit.page("benchmarks/cancel.html", run=found, workloads=words.WORKLOADS)


@section.post("/benchmarks/{benchmark}/cancel")
async def cancel(visit: Visit, benchmark: str) -> Response:
    return go_to("benchmarks", (await visit.write(benchmarks.cancel, benchmark)).id)
