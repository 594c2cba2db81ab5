"""The page that imports an asset sheet, and the CSV downloads. Both call the API's routes."""

import asyncio
from datetime import datetime

from pydantic import BaseModel
from starlette.responses import Response

from rackweave.api import spreadsheets
from rackweave.api.routes import results, sheets
from rackweave.console.fields import validated
from rackweave.console.page_context import PageContext
from rackweave.console.pages.benchmarks.benchmarks import selection
from rackweave.console.pages.inventory.inventory import device_filter, host_filter
from rackweave.console.section import Section
from rackweave.control.common import versions
from rackweave.control.compositions import consequences
from rackweave.control.inventory import fabrics, hosts, labelling
from rackweave.domain.identity.access import Role
from rackweave.domain.inventory.imports import ImportOptions, ImportReport
from rackweave.domain.inventory.inventory import Host
from rackweave.sheets.limits import LARGEST_FILE

section = Section()


@section.get("/fabrics/{fabric}/import")
async def choose_sheet(
    ctx: PageContext, fabric: str, report: ImportReport | None = None
) -> Response:
    await ctx.read(labelling.admit, fabric)
    found = await ctx.read(fabrics.get, fabric)
    return await ctx.page(
        "import.html",
        refresh=0,
        fabric=found,
        report=report,
        seen=report and versions.digest(report.changes),
        largest=LARGEST_FILE,
    )


@section.post("/fabrics/{fabric}/import", upload={Role.ADMIN: LARGEST_FILE})
async def import_sheet(ctx: PageContext, fabric: str) -> Response:
    fields = ctx.fields
    # The API has commas between headings, and ignores the punctuation within one.
    left_out = (fields.text("ignore") or "").replace(",", " ").splitlines()
    options = ImportOptions(
        dry_run=not fields.flag("apply"),
        remove_empty=fields.flag("remove_empty"),
        worksheet=fields.text("worksheet"),
        ignore=",".join(left_out),
    )
    if seen := fields.text("seen"):  # The digest of the changes that the dry run showed.
        sheet = await asyncio.to_thread(labelling.read_sheet, ctx.body, options)
        matched = await ctx.read(labelling.match_sheet, fabric, sheet, options)
        report = await ctx.write(consequences.accept_sheet, matched, seen)
    else:
        report = await sheets.import_file(ctx, fabric, ctx.body, options)
    return await choose_sheet(ctx, fabric, report)


@section.download("/exports/devices.csv")
async def download_devices(ctx: PageContext) -> Response:
    return await sheets.devices_as_csv(ctx, device_filter(ctx.fields), bom=True)


@section.download("/exports/hosts.csv")
async def download_hosts(ctx: PageContext) -> Response:
    only = host_filter(ctx.fields)
    return await spreadsheets.of_pages(
        "hosts", Host, lambda page: ctx.read(hosts.page, page, *only), bom=True
    )


class _Period(BaseModel):
    since: datetime | None = None
    until: datetime | None = None


@section.download("/exports/usage.csv")
async def download_usage(ctx: PageContext) -> Response:
    period = validated(_Period, ctx.fields.pick("since", "until"))
    project = ctx.fields.text("project")
    return await sheets.export_usage_csv(ctx, period.since, period.until, project, ctx.owner)


@section.download("/exports/benchmarks.csv")
async def download_benchmarks(ctx: PageContext) -> Response:
    return await results.export_benchmarks_csv(ctx, selection(ctx), bom=True)
