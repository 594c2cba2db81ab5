"""The form that starts a benchmark."""

from starlette.responses import Response

from rackweave.console.fields import Fields, validated
from rackweave.console.page_context import PageContext, go_to
from rackweave.console.pages.compositions import changeable
from rackweave.console.section import Section
from rackweave.control.benchmarks import benchmarks
from rackweave.control.compositions import compositions
from rackweave.domain.benchmarks.benchmarks import BenchmarkSpec
from rackweave.domain.benchmarks.training import Strategy
from rackweave.domain.benchmarks.workloads import Mode, ModelSize
from rackweave.domain.identity.access import WRITERS
from rackweave.domain.states import CompositionState
from rackweave.reports import words

_SETTINGS = (
    *("composition", "workload", "preset", "model_size", "node"),
    *("batch_size", "steps", "precision", "strategy", "target_loss", "staging"),
)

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
        model_sizes=[*ModelSize],
        strategies=[(strategy, words.name(strategy)) for strategy in Strategy],
    )


@section.post("/benchmarks/new")
async def start(ctx: PageContext) -> Response:
    spec = _spec(ctx.fields)
    return go_to("benchmarks", (await ctx.write(benchmarks.create, spec)).id)


def _spec(fields: Fields) -> BenchmarkSpec:
    derived = {
        "data": fields.pick("volume", "images", "shards", "source", "target", "text") or None,
        "mode": fields.text("target_loss") and Mode.TIME_TO_LOSS,
        "timeout_seconds": fields.seconds("timeout_seconds"),
    }
    return validated(BenchmarkSpec, fields.pick(*_SETTINGS) | derived)
