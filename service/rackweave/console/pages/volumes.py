"""Volumes, their attachments, and the arrays that hold them."""

from typing import Any

from starlette.responses import Response

from rackweave.console.fields import validated
from rackweave.console.section import Section
from rackweave.console.visit import Visit, go_to
from rackweave.control import compositions, fabrics, projects
from rackweave.control.storage import attachments, volumes
from rackweave.domain.access import WRITERS
from rackweave.domain.pages import Order, PageRequest
from rackweave.domain.volumes import AttachmentSpec, VolumeSpec, VolumeUpdate

section = Section()


@section.get("/volumes")
async def listing(visit: Visit) -> Response:
    found = await visit.read(volumes.page, visit.paging(25), None, None)
    arrays = await visit.read(volumes.array_page, visit.paging(6, Order.OLDEST, "arrays"), None)
    return await visit.page("volumes/list.html", volumes=found, arrays=arrays)


@section.get("/volumes/new")
async def new(visit: Visit) -> Response:
    visit.who.require(*WRITERS)
    return await visit.page(
        "volumes/new.html",
        refresh=0,
        fabrics=await visit.read(fabrics.page, PageRequest()),
        projects=await visit.read(projects.page, PageRequest()),
    )


@section.post("/volumes/new")
async def create(visit: Visit) -> Response:
    given = visit.fields.pick(
        "name", "size_gib", "protection", "fabric", "project", "drives", "host", "format"
    )
    spec = validated(VolumeSpec, given | {"multi_writer": visit.fields.flag("multi_writer")})
    return go_to("volumes", (await visit.write(volumes.create, spec)).id)


@section.get("/volumes/{volume}")
async def show(visit: Visit, volume: str) -> Response:
    found = await visit.read(volumes.get, volume)
    history = await visit.history(found.id)
    return await visit.page("volumes/one.html", volume=found, history=history)


@section.get("/volumes/{volume}/attach")
async def ask_to_attach(visit: Visit, volume: str) -> Response:
    found = await visit.read(volumes.get, volume)
    visit.who.require(*WRITERS)
    own = await visit.read(compositions.page, PageRequest(), found.project, None, None)
    return await visit.page("volumes/attach.html", refresh=0, volume=found, compositions=own)


@section.post("/volumes/{volume}/attach")
async def attach(visit: Visit, volume: str) -> Response:
    given = visit.fields.pick("composition", "access", "node", "fill_from")
    made = await visit.write(attachments.attach, volume, None, validated(AttachmentSpec, given))
    return go_to("volumes", made.volume_id)


@section.get("/volumes/{volume}/detach/{attachment}")
async def ask_to_detach(visit: Visit, volume: str, attachment: str) -> Response:
    found = await visit.read(attachments.get, volume, attachment, None)
    return await _ask(visit, "detach", volume, attachment=found)


@section.post("/volumes/{volume}/detach/{attachment}")
async def detach(visit: Visit, volume: str, attachment: str) -> Response:
    fence = visit.fields.flag("fence")
    leaving = await visit.write(attachments.detach, volume, attachment, None, fence)
    return go_to("volumes", leaving.volume_id)


@section.get("/volumes/{volume}/grow")
async def ask_to_grow(visit: Visit, volume: str) -> Response:
    return await _ask(visit, "grow", volume)


@section.post("/volumes/{volume}/grow")
async def grow(visit: Visit, volume: str) -> Response:
    return await _update(visit, volume, {"size_gib": visit.fields.text("size_gib") or ""})


@section.get("/volumes/{volume}/seal")
async def ask_to_seal(visit: Visit, volume: str) -> Response:
    return await _ask(visit, "seal", volume)


@section.post("/volumes/{volume}/seal")
async def seal(visit: Visit, volume: str) -> Response:
    if visit.fields.flag("unseal"):
        return await _update(visit, volume, {"sealed": False})
    sealed = await visit.write(volumes.seal_if, volume, visit.fields.all("writer"))
    return go_to("volumes", sealed.id)


@section.get("/volumes/{volume}/delete")
async def ask_to_delete(visit: Visit, volume: str) -> Response:
    return await _ask(visit, "delete", volume)


@section.post("/volumes/{volume}/delete")
async def delete(visit: Visit, volume: str) -> Response:
    deleting = await visit.write(volumes.delete, volume, None, visit.fields.flag("abandon"))
    return go_to("volumes", deleting.id)


async def _ask(visit: Visit, action: str, volume: str, **values: Any) -> Response:
    visit.who.require(*WRITERS)
    found = await visit.read(volumes.get, volume)
    return await visit.page(f"volumes/{action}.html", refresh=0, volume=found, **values)


async def _update(visit: Visit, volume: str, changes: dict[str, Any]) -> Response:
    changed = await visit.write(volumes.update, volume, None, validated(VolumeUpdate, changes))
    return go_to("volumes", changed.id)
