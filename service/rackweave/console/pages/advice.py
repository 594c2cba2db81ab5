"""The machines for a goal."""

from starlette.responses import Response

from rackweave.console.fields import validated
from rackweave.console.page_context import PageContext
from rackweave.console.section import Section
from rackweave.control.advice import advice
from rackweave.control.identity import projects
from rackweave.domain.advice import AdviceSpec
from rackweave.domain.benchmarks.training import Precision
from rackweave.domain.benchmarks.workloads import ModelSize
from rackweave.domain.errors import Code, Refusal
from rackweave.domain.estimates import TrainingWorkload

section = Section()

_FIELDS = (
    *("workload", "like", "tokens", "samples", "model_size", "precision", "batch_size"),
    *("gpu_model", "for_job", "project"),
)


@section.get("/advice")
async def advise(ctx: PageContext) -> Response:
    found, visible = None, await ctx.read(projects.page, ctx.paging(100))
    if asked := ctx.fields.pick(*_FIELDS):
        try:
            asked["within_seconds"] = ctx.fields.seconds("within_seconds") or None
            found = await ctx.read(advice.advise, validated(AdviceSpec, asked))
        except Refusal as refusal:
            if refusal.code in (Code.UNAUTHENTICATED, Code.FORBIDDEN):
                raise
            ctx.refusal = refusal
    return await ctx.page(
        "advice.html",
        0,
        advice=found,
        projects=visible,
        workloads=list(TrainingWorkload),
        sizes=list(ModelSize),
        precisions=list(Precision),
    )
