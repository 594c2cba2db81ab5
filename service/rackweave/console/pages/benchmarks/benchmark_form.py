"""The form that starts a benchmark."""

from typing import Any

from starlette.responses import Response

from rackweave.console.fields import Fields, validated
from rackweave.console.page_context import PageContext, go_to
from rackweave.console.pages.compositions.compositions import changeable
from rackweave.console.section import Section
from rackweave.control.benchmarks import benchmarks
from rackweave.control.compositions import compositions
from rackweave.domain.benchmarks.benchmarks import BenchmarkSpec
from rackweave.domain.benchmarks.workloads import DataSource, JobTemplate, Mode
from rackweave.domain.identity.access import WRITERS
from rackweave.domain.states import CompositionState
from rackweave.reports import words

section = Section()


@section.get("/benchmarks/new")
async def form(ctx: PageContext) -> Response:
    ctx.who.require(*WRITERS)
    if (named := ctx.fields.text("composition")) is None:
        ready = await ctx.read(compositions.page, ctx.paging(), None, None, CompositionState.READY)
        return await ctx.page("benchmarks/choose.html", ready=changeable(ctx, ready))
    composition = await ctx.read(compositions.get, named)
    ctx.require_may_change(composition.project, composition.owner, composition.name)
    ctx.require_unfinished(composition, composition.name)
    return await ctx.page(
        "benchmarks/new.html",
        refresh=3,  # An agent can connect or disconnect without an event.
        composition=composition,
        without_agent=await ctx.read(benchmarks.hosts_without_an_agent, composition.id),
        workloads=words.WORKLOADS,
    )


@section.post("/benchmarks/new")
async def start(ctx: PageContext) -> Response:
    spec = _spec(ctx.fields)
    return go_to("benchmarks", (await ctx.write(benchmarks.create, spec)).id)


def job_settings(fields: Fields) -> dict[str, Any]:
    """The settings that a run and a sweep's points have in common."""
    return fields.pick(*JobTemplate.model_fields) | {
        "data": fields.pick(*DataSource.model_fields) or None,
        "mode": Mode.TIME_TO_LOSS if fields.flag("target_loss") else fields.text("mode"),
        "burn_in_seconds": fields.seconds("burn_in_seconds") or None,
    }


def _spec(fields: Fields) -> BenchmarkSpec:
    own = fields.pick("composition", "node", "processes", "staging")
    own["timeout_seconds"] = fields.seconds("timeout_seconds")
    return validated(BenchmarkSpec, job_settings(fields) | own)
