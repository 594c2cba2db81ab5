"""The estimated throughput of training, on a composition or on hardware that is described."""

from starlette.responses import Response

from rackweave.console.fields import validated
from rackweave.console.page_context import PageContext
from rackweave.console.section import Section
from rackweave.control.estimates import estimates
from rackweave.domain.errors import Code, Refusal
from rackweave.domain.estimates import EstimateSpec

USUAL_BATCHES = {"resnet50": "256", "vgg19": "128", "transformer": "10240", "llm": "16384"}

section = Section()


@section.get("/estimate")
async def estimate(ctx: PageContext) -> Response:
    found = problem = None
    asked = ctx.fields.pick(*EstimateSpec.model_fields)
    if asked.keys() & {"gpus", "composition"}:
        asked = {"workload": "resnet50"} | asked
        asked = {"batch_size": USUAL_BATCHES.get(asked["workload"])} | asked
        try:
            found = await ctx.read(estimates.estimate, validated(EstimateSpec, asked))
        except Refusal as refusal:
            if refusal.code in (Code.UNAUTHENTICATED, Code.FORBIDDEN, Code.UNAVAILABLE):
                raise
            problem = refusal
    return await ctx.page("estimate.html", 0, estimate=found, problem=problem)
