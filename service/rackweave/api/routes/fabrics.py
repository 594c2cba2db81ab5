from typing import Annotated

from fastapi import Path, Query
from fastapi.concurrency import run_in_threadpool

from rackweave.api import routing
from rackweave.api.call import Caller, InProject, Paging, PostCaller, Wait, errors
from rackweave.api.etags import IfMatch
from rackweave.api.routes.compositions import CompositionRef
from rackweave.control.common.pages import bounded
from rackweave.control.inventory import fabric_differences, fabrics, maintenance
from rackweave.domain.compositions.compositions import Composition
from rackweave.domain.errors import Code
from rackweave.domain.inventory.fabric_differences import FabricDifferencePage
from rackweave.domain.inventory.inventory import Fabric, FabricPage, FabricSpec, FabricUpdate

router = routing.router("fabrics")

FabricRef = Annotated[str, Path(description="A fabric's name or id.", examples=["pod"])]


@router.post(
    "/fabrics",
    status_code=201,
    openapi_extra=errors(Code.NAME_TAKEN, Code.IN_USE, Code.FABRIC_UNREACHABLE),
)
async def register_fabric(spec: FabricSpec, call: PostCaller) -> Fabric:
    """Register a fabric, and answer after a first discovery of what is on it. For admins.

    The `mock` driver's `topology` is a bundled name or an object, never a path. Credentials
    are references, `env:NAME` or `file:/PATH`, that the server's settings allow.
    """
    if earlier := await call.earlier_reply(Fabric):
        return earlier
    settings, database = call.service.settings, call.service.database
    look = await run_in_threadpool(fabrics.discover, call.who, spec, settings, database)
    return await call.once(Fabric, fabrics.register, spec, look)


@router.get("/fabrics")
async def list_fabrics(call: Caller, paging: Paging) -> FabricPage:
    """List the registered fabrics."""
    return await call.read(bounded(fabrics.page), paging)


@router.get("/fabrics/{fabric}")
async def get_fabric(fabric: FabricRef, call: Caller, wait: Wait = 0) -> Fabric:
    """Read a fabric. It has settled when no discovery is pending."""
    return await call.settled(await call.read(fabrics.get, fabric), fabrics.get, wait)


@router.patch(
    "/fabrics/{fabric}", status_code=202, openapi_extra=errors(Code.IN_USE, Code.WRONG_STATE)
)
async def configure_fabric(
    fabric: FabricRef,
    update: FabricUpdate,
    call: Caller,
    if_match: IfMatch,
    wait: Wait = 0,
    force: Annotated[
        bool, Query(description="Resume a restored fabric in spite of disruptive differences.")
    ] = False,
) -> Fabric:
    """Change the driver's settings, or pause or resume the fabric, and discover again. For admins.

    If a change is under way when you pause the fabric, it ends before the discovery does.
    """
    reconfigure = if_match.guard(fabrics.reconfigure)
    changed = await call.write(reconfigure, fabric, update, call.service.settings, force)
    return await call.settled(changed, fabrics.get, wait)


@router.get("/fabrics/{fabric}/differences")
async def list_fabric_differences(
    fabric: FabricRef, call: Caller, paging: Paging
) -> FabricDifferencePage:
    """List where the records and the fabric disagree, and what resuming would do. For admins."""
    return await call.read(fabric_differences.page, fabric, paging)


@router.post(
    "/compositions/{composition}/forget",
    openapi_extra=errors(Code.AMBIGUOUS_NAME, Code.WRONG_STATE, Code.IN_USE),
)
async def forget_composition(
    composition: CompositionRef,
    call: PostCaller,
    if_match: IfMatch,
    project: InProject = None,
) -> Composition:
    """End a composition on a paused fabric in the records alone. For admins.

    Nothing is detached or erased. What is attached becomes `foreign`, and can be adopted.
    """
    return await call.once(Composition, if_match.guard(maintenance.forget), composition, project)


@router.post("/fabrics/{fabric}/discover", status_code=202)
async def discover_fabric(fabric: FabricRef, call: PostCaller, wait: Wait = 0) -> Fabric:
    """Read the fabric again. For admins.

    If that fails, `error` says why and the inventory stays as it was last seen.
    """
    asked = await call.once(Fabric, fabrics.rediscover, fabric)
    return await call.settled(asked, fabrics.get, wait)


@router.delete("/fabrics/{fabric}", status_code=204, openapi_extra=errors(Code.IN_USE))
async def remove_fabric(
    fabric: FabricRef,
    call: Caller,
    if_match: IfMatch,
    abandon: Annotated[
        bool,
        Query(description="If the fabric is unreachable, give up the releases that wait for it."),
    ] = False,
) -> None:
    """Forget a fabric that no composition uses, with its inventory and agent tokens. For admins.

    The hardware is not touched. Events and benchmark results are kept.
    """
    await call.write(if_match.guard(fabrics.remove), fabric, abandon)
