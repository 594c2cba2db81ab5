"""Deleting missing devices and hosts, singly or for a whole fabric, after a confirmation."""

from starlette.responses import Response

from rackweave.console.page_context import PageContext, go_to
from rackweave.console.section import Section
from rackweave.control.inventory import deleting, devices, fabrics, hosts
from rackweave.domain.identity.access import Role

section = Section()


@section.get("/devices/{device}/delete")
async def confirm_device(ctx: PageContext, device: str) -> Response:
    ctx.who.require(Role.ADMIN)
    found = await ctx.read(devices.get, device, None)
    return await ctx.page("deleting/one.html", refresh=0, thing=found, hosts=[], devices=[found])


@section.post("/devices/{device}/delete")
async def delete_device(ctx: PageContext, device: str) -> Response:
    found = await ctx.read(devices.get, device, None)
    await ctx.write(deleting.delete_device, found.id, None)
    return go_to("devices", fabric=found.fabric)


@section.get("/hosts/{host}/delete")
async def confirm_host(ctx: PageContext, host: str) -> Response:
    ctx.who.require(Role.ADMIN)
    found = await ctx.read(hosts.get, host, None)
    own = await ctx.read(devices.attached_to, found.id)
    return await ctx.page("deleting/one.html", refresh=0, thing=found, hosts=[found], devices=own)


@section.post("/hosts/{host}/delete")
async def delete_host(ctx: PageContext, host: str) -> Response:
    found = await ctx.read(hosts.get, host, None)
    await ctx.write(deleting.delete_host, found.id, None)
    return go_to("hosts", fabric=found.fabric)


@section.get("/fabrics/{fabric}/missing")
async def confirm_all(ctx: PageContext, fabric: str) -> Response:
    missing = await ctx.read(deleting.list_missing, fabric)
    found = await ctx.read(fabrics.get, fabric)
    return await ctx.page("deleting/all.html", refresh=0, fabric=found, missing=missing)


@section.post("/fabrics/{fabric}/missing")
async def delete_all(ctx: PageContext, fabric: str) -> Response:
    await ctx.write(deleting.delete_missing, fabric, ctx.fields.text("seen") or "")
    return go_to("fabrics", fabric)
