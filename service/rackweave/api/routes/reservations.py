from typing import Annotated

from fastapi import Path, Query

from rackweave.api import routing
from rackweave.api.call import Caller, InFabric, Paging, PostCaller, errors
from rackweave.api.routes.fabrics import FabricRef
from rackweave.control.common.pages import bounded
from rackweave.control.reservations import timeline, windows
from rackweave.domain.errors import Code
from rackweave.domain.reservations.moments import Moment
from rackweave.domain.reservations.timeline import Timeline
from rackweave.domain.reservations.windows import (
    MaintenanceWindow,
    MaintenanceWindowPage,
    MaintenanceWindowSpec,
)

router = routing.router("reservations")

WindowId = Annotated[
    str, Path(description="A maintenance window's id.", examples=["mnt_019cadd1a2b3c4d5e6f720"])
]


@router.post(
    "/maintenance-windows",
    status_code=201,
    openapi_extra=errors(Code.NOT_FOUND, Code.AMBIGUOUS_NAME, Code.IN_USE),
)
async def create_maintenance_window(
    spec: MaintenanceWindowSpec, call: PostCaller
) -> MaintenanceWindow:
    """Keep new leases off a fabric, a chassis or a host for a period. For admins.

    Reservations in its way are moved if they can be. What still runs into it is not ended: it is
    listed in `affected`, and gets the event `composition.maintenance_scheduled`.
    """
    return await call.once(MaintenanceWindow, windows.create, spec)


@router.get("/maintenance-windows", openapi_extra=errors(Code.NOT_FOUND))
async def list_maintenance_windows(
    call: Caller, paging: Paging, fabric: InFabric = None
) -> MaintenanceWindowPage:
    """List the maintenance windows that have not ended."""
    return await call.read(bounded(windows.page), paging, fabric)


@router.get("/maintenance-windows/{window}")
async def get_maintenance_window(window: WindowId, call: Caller) -> MaintenanceWindow:
    """Read a maintenance window, with the compositions that now run into it."""
    return await call.read(windows.get, window)


@router.delete("/maintenance-windows/{window}", status_code=204)
async def remove_maintenance_window(window: WindowId, call: Caller) -> None:
    """Call off a maintenance window, or end it early. For admins."""
    await call.write(windows.remove, window)


@router.get("/fabrics/{fabric}/timeline")
async def get_timeline(
    fabric: FabricRef,
    call: Caller,
    since: Annotated[Moment | None, Query(description="With an offset. Default: now.")] = None,
    until: Annotated[Moment | None, Query(description="Default: a week after `since`.")] = None,
) -> Timeline:
    """List each host's present lease, reservations and maintenance windows in a period.

    A member sees when other projects' work runs, but not its names or its owners.
    """
    return await call.read(timeline.read, fabric, since, until)
