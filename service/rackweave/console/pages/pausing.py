"""Pausing a fabric, and resuming it with its differences in view."""

from starlette.responses import Response

from rackweave.console.section import Section
from rackweave.console.visit import Visit, go_to
from rackweave.control import fabric_differences, fabrics
from rackweave.domain.access import Role
from rackweave.domain.inventory import FabricUpdate
from rackweave.domain.pages import Order

section = Section()


@section.get("/fabrics/{fabric}/pause")
async def confirm_pause(visit: Visit, fabric: str) -> Response:
    visit.who.require(Role.ADMIN)
    return await visit.page("pause.html", fabric=await visit.read(fabrics.get, fabric))


@section.post("/fabrics/{fabric}/pause")
async def pause(visit: Visit, fabric: str) -> Response:
    return await _set(visit, fabric, paused=True)


@section.get("/fabrics/{fabric}/resume")
async def confirm_resume(visit: Visit, fabric: str) -> Response:
    found = await visit.read(fabric_differences.page, fabric, visit.paging(200, Order.OLDEST))
    shown = await visit.read(fabrics.get, fabric)
    return await visit.page("resume.html", fabric=shown, differences=found)


@section.post("/fabrics/{fabric}/resume")
async def resume(visit: Visit, fabric: str) -> Response:
    return await _set(visit, fabric, paused=False, force=visit.fields.flag("force"))


async def _set(visit: Visit, fabric: str, paused: bool, force: bool = False) -> Response:
    update, settings = FabricUpdate(paused=paused), visit.service.settings
    changed = await visit.write(fabrics.reconfigure, fabric, update, settings, force)
    return go_to("fabrics", changed.id)
