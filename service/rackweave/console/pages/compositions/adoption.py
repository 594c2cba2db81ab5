"""Taking over a machine that someone else composed."""

from starlette.responses import Response

from rackweave.console.fields import validated
from rackweave.console.page_context import PageContext, go_to
from rackweave.console.section import Section
from rackweave.control.compositions import adoption
from rackweave.control.identity import projects
from rackweave.control.inventory import devices, hosts
from rackweave.domain.common.pages import PageRequest
from rackweave.domain.compositions.compositions import AdoptionSpec
from rackweave.domain.identity.access import Role

section = Section()


@section.get("/hosts/{host}/adopt")
async def show_form(ctx: PageContext, host: str) -> Response:
    ctx.who.require(Role.ADMIN)
    found = await ctx.read(hosts.get, host, None)
    return await ctx.page(
        "adopt.html",
        refresh=0,
        host=found,
        devices=await ctx.read(devices.attached_to, found.id),
        projects=await ctx.read(projects.page, PageRequest()),
    )


@section.post("/hosts/{host}/adopt")
async def adopt(ctx: PageContext, host: str) -> Response:
    ctx.who.require(Role.ADMIN)
    spec = validated(AdoptionSpec, ctx.fields.pick("name", "project") | {"host": host})
    return go_to("compositions", (await ctx.write(adoption.adopt, spec)).id)
