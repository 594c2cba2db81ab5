"""The form that starts a sweep, from a suite or a custom matrix, with a preview of its plan."""

import re

from starlette.responses import Response

from rackweave.console import shapes
from rackweave.console.fields import Fields, validated
from rackweave.console.page_context import PageContext, go_to
from rackweave.console.pages.benchmarks.benchmark_form import job_settings
from rackweave.console.section import Section
from rackweave.control.identity import projects
from rackweave.control.sweeps import sweeps
from rackweave.domain.benchmarks.training import Precision, Strategy
from rackweave.domain.benchmarks.workloads import Backend, Workload
from rackweave.domain.common.ids import new_id
from rackweave.domain.common.pages import PageRequest
from rackweave.domain.errors import Refusal
from rackweave.domain.identity.access import WRITERS
from rackweave.domain.sweeps.experiments import Storage
from rackweave.domain.sweeps.sweeps import SweepSpec
from rackweave.reports import words

_TYPED_AXES = ("gpus", "nodes", "batch_size")
_TICKED_AXES = {
    "workload": Workload,
    "strategy": Strategy,
    "precision": Precision,
    "backend": Backend,
    "p2p": (True, False),
    "storage": Storage,
}

section = Section()


@section.get("/sweeps/new")
async def form(ctx: PageContext) -> Response:
    ctx.who.require(*WRITERS)
    suite = plan = problem = None
    if named := ctx.fields.text("suite"):
        suite = await ctx.read(sweeps.suite, named)
    try:
        spec = _spec(ctx.fields)
        if spec.name:
            await ctx.read(sweeps.require_name_free, spec.project, spec.name)
        plan = await ctx.read(sweeps.plan, spec)
    except Refusal as refusal:
        problem = refusal
    return await ctx.page(
        "sweeps/new.html",
        suites=(await ctx.read(sweeps.suite_page, PageRequest())).items,
        suite=suite,
        projects=await ctx.read(projects.page, PageRequest()),
        plan=plan,
        problem=problem,
        ticked_axes=_TICKED_AXES,
        words=words,
    )


@section.post("/sweeps/new")
async def start(ctx: PageContext) -> Response:
    folder, spec = ctx.service.job_folder, _spec(ctx.fields)
    return go_to("sweeps", (await ctx.write(sweeps.create, folder, new_id("swp"), spec)).id)


def _refuse_thousands(batch_sizes: str, workloads: list[str]) -> None:
    """Commas separate sizes. Refuse one that may mark thousands, as in 1,024 or 10,240 tokens."""
    likely = r"\d+,0\d\d\b"
    if Workload.TRANSFORMER in workloads or Workload.LLM in workloads:
        likely += r"|(?<![\d,])\d{1,2},\d{3}\b"
    if large := re.search(rf"\b(?:{likely})", batch_sizes):
        one, two = large[0].replace(",", ""), large[0].replace(",", ", ")
        raise Refusal.of_field("batch_size", f"write {one} for one size, or '{two}' for two")


def _spec(fields: Fields) -> SweepSpec:
    matrix = {axis: fields.listed(axis) for axis in _TYPED_AXES}
    matrix |= {axis: fields.all(axis) for axis in _TICKED_AXES}
    if not (fields.flag("suite") or matrix["workload"]):
        matrix["workload"] = [Workload.RESNET50]
    _refuse_thousands(fields.text("batch_size") or "", matrix["workload"])
    job = job_settings(fields).items()
    values = {
        "job": {name: value for name, value in job if name not in matrix and value is not None},
        "matrix": {axis: chosen for axis, chosen in matrix.items() if chosen},
        "only": fields.all("only") or None,
        "hosts": fields.listed("hosts") or None,
        "devices": shapes.overlaid([], Fields(fields.pick("nvme", "nvme_size", "nic").items())),
        "timeout_seconds": fields.seconds("timeout_seconds"),
        "agent_wait_seconds": fields.seconds("agent_wait_seconds"),
    }
    setup = fields.pick("suite", "name", "size", "max_gpus", "repeat", "project")
    place = fields.pick("fabric", "gpu_model", "allow_power_cycle")
    return validated(SweepSpec, setup | place | values)
