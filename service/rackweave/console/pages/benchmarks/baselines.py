"""Baselines: the list, and making a run one or taking that back."""

from pydantic import Field
from starlette.responses import Response

from rackweave.console.fields import validated
from rackweave.console.page_context import PageContext, go_to
from rackweave.console.section import Section
from rackweave.control.benchmarks import baselines, benchmarks
from rackweave.domain.benchmarks.baselines import BaselineSpec
from rackweave.domain.common.values import Input
from rackweave.domain.errors import Code, Refusal
from rackweave.domain.identity.access import WRITERS
from rackweave.reports import words

section = Section()


class _Tolerance(Input):
    percent: float = Field(default=5, ge=0, le=99)


@section.get("/baselines")
async def listing(ctx: PageContext) -> Response:
    found = await ctx.read_page(baselines.page, ctx.paging(), ctx.fields.text("project"))
    return await ctx.page("benchmarks/baselines.html", baselines=found, words=words)


@section.get("/benchmarks/{benchmark}/baseline")
async def form(ctx: PageContext, benchmark: str) -> Response:
    ctx.who.require(*WRITERS)
    run = await ctx.read(benchmarks.get, benchmark)
    if run.result is None:
        raise Refusal(Code.WRONG_STATE, "only a run that succeeded can be a baseline")
    tolerance = await ctx.read(baselines.tolerance_for, run.id)
    percent = None if tolerance is None else f"{100 * tolerance:g}"
    return await ctx.page(
        "benchmarks/baseline.html", 0, run=run, percent=percent, workloads=words.WORKLOADS
    )


@section.post("/benchmarks/{benchmark}/baseline")
async def mark(ctx: PageContext, benchmark: str) -> Response:
    fraction = validated(_Tolerance, ctx.fields.pick("percent")).percent / 100
    spec = validated(BaselineSpec, {"benchmark": benchmark, "tolerance": fraction})
    await ctx.write(baselines.mark, spec)
    return go_to("baselines")


@section.post("/benchmarks/{benchmark}/baseline/remove")
async def unmark(ctx: PageContext, benchmark: str) -> Response:
    await ctx.write(baselines.unmark, benchmark)
    return go_to("benchmarks", benchmark)
