"""Downloading a support bundle."""

import asyncio

from starlette.responses import Response

from rackweave.console.page_context import PageContext
from rackweave.console.section import Section
from rackweave.control.support import bundle
from rackweave.domain.identity.access import Role
from rackweave.domain.support import SupportBundleSpec

section = Section()


@section.get("/support")
async def explain(ctx: PageContext) -> Response:
    ctx.who.require(Role.ADMIN)
    return await ctx.page("support.html", 0)


@section.download("/support/bundle")
async def download(ctx: PageContext) -> Response:
    site = await ctx.read(bundle.collect)

    def assemble() -> str:
        made = bundle.assemble(site, SupportBundleSpec(), ctx.service.settings)
        return made.model_dump_json(indent=1)

    name = f"rackweave-support-{site.now:%Y%m%d-%H%M%S}.json"
    headers = {"content-disposition": f'attachment; filename="{name}"'}
    return Response(await asyncio.to_thread(assemble), 200, headers, "application/json")
