"""Starting a run."""

from starlette.responses import Response

from rackweave.console.fields import Fields, validated
from rackweave.console.section import Section
from rackweave.console.visit import Visit, go_to
from rackweave.control import benchmarks, compositions
from rackweave.domain.access import WRITERS
from rackweave.domain.benchmarks import BenchmarkSpec
from rackweave.domain.jobs import Mode
from rackweave.domain.states import CompositionState
from rackweave.domain.training import Strategy
from rackweave.reports import words

_SETTINGS = (
    *("composition", "workload", "preset", "node"),
    *("batch_size", "steps", "precision", "strategy", "target_loss", "staging"),
)

section = Section()


@section.get("/benchmarks/new")
async def form(visit: Visit) -> Response:
    visit.who.require(*WRITERS)
    if (named := visit.fields.text("composition")) is None:
        ready = await visit.read(
            compositions.page, visit.paging(), None, None, CompositionState.READY
        )
        return await visit.page("benchmarks/choose.html", ready=ready)
    composition = await visit.read(compositions.get, named)
    return await visit.page(
        "benchmarks/new.html",
        refresh=3,  # An agent that comes or goes need not cause an event.
        composition=composition,
        without_agent=await visit.read(benchmarks.hosts_without_an_agent, composition.id),
        workloads=words.WORKLOADS,
        strategies=[(strategy, words.name(strategy)) for strategy in Strategy],
    )


@section.post("/benchmarks/new")
async def start(visit: Visit) -> Response:
    spec = _spec(visit.fields)
    return go_to("benchmarks", (await visit.write(benchmarks.create, spec)).id)


def _spec(fields: Fields) -> BenchmarkSpec:
    derived = {
        "data": fields.pick("volume", "images", "shards", "source", "target") or None,
        "mode": fields.text("target_loss") and Mode.TIME_TO_LOSS,
        "timeout_seconds": fields.seconds("timeout_seconds"),
    }
    return validated(BenchmarkSpec, fields.pick(*_SETTINGS) | derived)
