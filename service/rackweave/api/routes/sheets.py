from functools import partial
from typing import Annotated

from fastapi import Depends, Query
from fastapi.concurrency import run_in_threadpool

from rackweave.api import routing, spreadsheets
from rackweave.api.call import Call, Caller, InFabric, InProject, OfOwner, PostCaller, errors, only
from rackweave.api.examples.sheets import SHEET
from rackweave.api.routes.fabrics import FabricRef
from rackweave.api.routes.projects import Since, Until
from rackweave.api.spreadsheets import Bom, CsvResponse
from rackweave.control.identity import projects
from rackweave.control.inventory import devices, hosts, labelling
from rackweave.domain.errors import Code
from rackweave.domain.identity.projects import Usage
from rackweave.domain.inventory.imports import ImportOptions, ImportReport
from rackweave.domain.inventory.inventory import Device, Host
from rackweave.sheets.limits import LARGEST_FILE

router = routing.router("sheets")

_XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
_export = partial(router.get, response_class=CsvResponse, openapi_extra=errors(Code.NOT_FOUND))


async def _options(
    dry_run: Annotated[bool, Query(description="Only say what would change.")] = False,
    remove_empty: Annotated[
        bool, Query(description="An empty cell removes its label, which otherwise stays.")
    ] = False,
    worksheet: Annotated[str | None, only("Read only this one. Default: all that show.")] = None,
    ignore: Annotated[
        str | None,
        Query(max_length=4000, description="Headings of columns to leave out, between commas."),
    ] = None,
) -> ImportOptions:
    return ImportOptions(dry_run, remove_empty, worksheet, ignore)


@router.post(
    "/fabrics/{fabric}/imports", openapi_extra=routing.file_body({"text/csv": SHEET, _XLSX: None})
)
async def import_sheet(
    fabric: FabricRef, call: PostCaller, options: Annotated[ImportOptions, Depends(_options)]
) -> ImportReport:
    """Label a fabric's devices from an asset sheet, in CSV or xlsx. For admins.

    Rows match devices by `serial` or `name`. Every other column becomes a label, with its heading
    in snake_case as the key. Rows that match nothing are reported. A bad sheet changes nothing.
    """
    await call.read(labelling.admit, fabric)
    return await import_file(call, fabric, await call.file(LARGEST_FILE), options)


async def import_file(call: Call, fabric: str, raw: bytes, options: ImportOptions) -> ImportReport:
    if not options.dry_run and (earlier := await call.earlier_reply(ImportReport)):
        return earlier
    sheet = await run_in_threadpool(labelling.read_sheet, raw, options)
    matched = await call.read(labelling.match_sheet, fabric, sheet, options)
    if options.dry_run:
        return matched.report
    return await call.once(ImportReport, labelling.save_sheet, matched)


@_export("/exports/devices.csv")
async def export_devices_csv(call: Caller, fabric: InFabric = None, bom: Bom = True) -> CsvResponse:
    """Every device as CSV, with a column `labels.KEY` for each label. It can be imported again."""
    return await devices_as_csv(call, devices.DeviceFilter(fabric), bom)


async def devices_as_csv(call: Call, wanted: devices.DeviceFilter, bom: bool) -> CsvResponse:
    labels = await call.read(labelling.keys, wanted.fabric)
    return await spreadsheets.of_pages(
        "devices", Device, lambda page: call.read(devices.page, page, wanted), bom, labels
    )


@_export("/exports/hosts.csv")
async def export_hosts_csv(call: Caller, fabric: InFabric = None, bom: Bom = True) -> CsvResponse:
    """Every host as CSV."""
    return await spreadsheets.of_pages(
        "hosts", Host, lambda page: call.read(hosts.page, page, fabric, None), bom
    )


@_export("/exports/usage.csv")
async def export_usage_csv(
    call: Caller,
    since: Since = None,
    until: Until = None,
    project: InProject = None,
    owner: OfOwner = None,
    bom: Bom = True,
) -> CsvResponse:
    """Device-hours in a period as CSV. A member gets their own projects'."""
    return await spreadsheets.of_pages(
        "usage",
        Usage,
        lambda page: call.read(projects.usage, page, project, since, until, owner),
        bom,
    )
