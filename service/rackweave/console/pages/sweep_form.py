"""Starting a suite or a matrix of one's own, with its plan in sight."""

import re

from starlette.responses import Response

from rackweave.console.fields import Fields, validated
from rackweave.console.section import Section
from rackweave.console.visit import Visit, go_to
from rackweave.control import sweeps
from rackweave.domain.access import WRITERS
from rackweave.domain.errors import Refusal
from rackweave.domain.experiments import Storage
from rackweave.domain.jobs import Workload
from rackweave.domain.pages import PageRequest
from rackweave.domain.sweeps import SweepSpec
from rackweave.domain.training import Strategy
from rackweave.reports import words

_TYPED_AXES = ("gpus", "nodes", "batch_size")
_TICKED_AXES = {"strategy": Strategy, "storage": Storage}

section = Section()


@section.get("/sweeps/new")
async def form(visit: Visit) -> Response:
    visit.who.require(*WRITERS)
    suite = plan = problem = None
    if named := visit.fields.text("suite"):
        suite = await visit.read(sweeps.suite, named)
    try:
        plan = await visit.read(sweeps.plan, _spec(visit.fields))
    except Refusal as refusal:
        problem = refusal
    return await visit.page(
        "sweeps/new.html",
        suites=(await visit.read(sweeps.suite_page, PageRequest())).items,
        suite=suite,
        plan=plan,
        problem=problem,
        workloads=words.WORKLOADS,
        ticked_axes=_TICKED_AXES,
        words=words,
    )


@section.post("/sweeps/new")
async def start(visit: Visit) -> Response:
    return go_to("sweeps", (await visit.write(sweeps.create, _spec(visit.fields))).id)


def _spec(fields: Fields) -> SweepSpec:
    job = fields.pick("steps")
    if data := fields.pick("volume", "images", "shards", "source", "target"):
        job["data"] = data
    if fields.text("suite") is None:
        job["workload"] = fields.text("workload") or Workload.RESNET50
    if large := re.search(r"\b\d{1,2},\d{3}\b", fields.text("batch_size") or ""):
        one, two = large[0].replace(",", ""), large[0].replace(",", ", ")
        raise Refusal.of_field("batch_size", f"write {one} for one size, or '{two}' for two")
    matrix = {axis: re.findall(r"[^\s,;]+", fields.text(axis) or "") for axis in _TYPED_AXES}
    matrix |= {axis: fields.all(axis) for axis in _TICKED_AXES}
    values = {
        "job": job,
        "matrix": {axis: chosen for axis, chosen in matrix.items() if chosen},
        "only": fields.all("only") or None,
    }
    setup = fields.pick("suite", "name", "size", "max_gpus", "fabric", "project")
    return validated(SweepSpec, setup | values)
