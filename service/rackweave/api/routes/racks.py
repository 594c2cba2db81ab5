from typing import Annotated

from fastapi import Query
from fastapi.concurrency import run_in_threadpool

from rackweave.api import routing
from rackweave.api.call import Caller, PostCaller, errors
from rackweave.control.apply import differences, export, site_steps
from rackweave.domain.apply.differences import RackDifference
from rackweave.domain.apply.racks import RackSpec
from rackweave.domain.apply.sites import SiteSpec
from rackweave.domain.errors import Code

router = routing.router("racks")


@router.post(
    "/differences",
    openapi_extra=errors(
        Code.NOT_FOUND,
        Code.AMBIGUOUS_NAME,
        Code.INSUFFICIENT_CAPACITY,
        Code.QUOTA_EXCEEDED,
        Code.NAME_TAKEN,
        Code.WRONG_STATE,
        Code.IN_USE,
        Code.FABRIC_UNREACHABLE,
    ),
)
async def plan_rack(
    rack: RackSpec,
    call: PostCaller,
    prune: Annotated[
        bool, Query(description="Remove the compositions, groups and routes that are not listed.")
    ] = False,
    force: Annotated[
        bool, Query(description="Let steps cancel running benchmarks rather than be refused.")
    ] = False,
) -> RackDifference:
    """The calls, in order, that would make things as a rack file says. Changes nothing.

    If any of them would be refused, so is this, with `errors` naming the place in the file.
    For admins and members. Only an admin's file may set the site up.
    """
    settings, found = call.service.settings, {}
    if rack.fabrics:
        new = await call.read(site_steps.unregistered_fabrics, rack)
        database = call.service.database
        found = await run_in_threadpool(
            site_steps.discover, call.who, rack, new, settings, database
        )
    context = site_steps.SiteContext(settings, call.service.sender.secrets, found)
    empty = await call.read(differences.if_empty, rack, context, prune)
    return empty or await call.write(differences.compute, rack, context, prune, force)


@router.get("/exports/site", response_model_exclude_none=True)
async def export_site(call: Caller) -> SiteSpec:
    """The site's set-up, as a rack file that would make it again. It has no secret. For admins."""
    return await call.read(export.site, call.service.settings.cost_time_zone)
