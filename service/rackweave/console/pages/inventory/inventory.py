"""Devices and hosts: their lists, and taking one out of service."""

from typing import Any

from starlette.responses import Response

from rackweave.console.fields import Fields, validated
from rackweave.console.page_context import PageContext, go_to
from rackweave.console.section import Section
from rackweave.control.checks import requests as checks
from rackweave.control.inventory import devices, fabrics, hosts
from rackweave.domain.checks.checks import CheckSpec
from rackweave.domain.common.ids import is_id
from rackweave.domain.common.pages import Order, Page, PageRequest
from rackweave.domain.errors import Code, Refusal
from rackweave.domain.identity.access import Role
from rackweave.domain.inventory.inventory import (
    Device,
    DeviceKind,
    DeviceUpdate,
    HostUpdate,
)
from rackweave.domain.states import DeviceState, Health, HostState

section = Section()


def device_filter(fields: Fields) -> devices.DeviceFilter:
    return devices.DeviceFilter(
        kind=fields.choice("kind", DeviceKind),
        state=fields.choice("state", DeviceState),
        health=fields.choice("health", Health),
        built_in=fields.yes_or_no("built_in"),
        in_service=fields.yes_or_no("in_service"),
        **fields.pick("fabric", "model", "switch", "label", "host", "composition"),
    )


def host_filter(fields: Fields) -> tuple[str | None, HostState | None, str | None]:
    return fields.text("fabric"), fields.choice("state", HostState), fields.text("switch")


@section.get("/devices")
async def list_devices(ctx: PageContext) -> Response:
    only, hint = device_filter(ctx.fields), None
    try:
        found = await ctx.read_page(devices.page, ctx.paging(100, Order.OLDEST), only)
    except Refusal as refusal:  # A filter may be half typed, so show a hint and not an error page.
        if refusal.code not in (Code.INVALID_REQUEST, Code.AMBIGUOUS_NAME):
            raise
        found, hint = Page[Device](items=[], next_cursor=None), refusal.detail
    await _show_fabric_by_name(ctx)
    counts = await ctx.read(devices.capacity_page, PageRequest(1000), None, None)
    return await ctx.page(
        "devices.html",
        models=[*dict.fromkeys(count.model for count in counts.items)],
        devices=found,
        hint=hint,
        kinds=[*DeviceKind],
        states=[*DeviceState],
        healths=[*Health],
    )


@section.get("/devices/{device}")
async def show_device(ctx: PageContext, device: str) -> Response:
    found = await ctx.read(devices.get, device, None)
    return await ctx.page("device.html", device=found, history=await ctx.history(found.id))


@section.post("/devices/{device}")
async def change_device(ctx: PageContext, device: str) -> Response:
    update = validated(DeviceUpdate, _service_fields(ctx))
    return go_to("devices", (await ctx.write(devices.update, device, None, update)).id)


@section.post("/devices/{device}/check")
async def check_device(ctx: PageContext, device: str) -> Response:
    spec = validated(CheckSpec, {"burn_in_seconds": ctx.fields.seconds("burn_in_seconds") or 0})
    return go_to("devices", (await ctx.write(checks.request, device, None, spec)).id)


@section.post("/devices/{device}/check/cancel")
async def cancel_check(ctx: PageContext, device: str) -> Response:
    return go_to("devices", (await ctx.write(checks.cancel, device, None)).id)


@section.get("/hosts")
async def list_hosts(ctx: PageContext) -> Response:
    paging = ctx.paging(100, Order.OLDEST)
    found = await ctx.read_page(hosts.page, paging, *host_filter(ctx.fields))
    await _show_fabric_by_name(ctx)
    return await ctx.page("hosts.html", hosts=found, states=[*HostState])


@section.get("/hosts/{host}")
async def show_host(ctx: PageContext, host: str) -> Response:
    found = await ctx.read(hosts.get, host, None)
    is_real = not (await ctx.read(fabrics.get, found.fabric_id)).capabilities.simulated
    is_checked = found.agent and found.agent.checks_devices
    return await ctx.page(
        "host.html",
        host=found,
        devices=await ctx.read(devices.attached_to, found.id),
        needs_agent=not (is_checked or found.agentless),
        is_unchecked=is_real and found.agentless,
        history=await ctx.history(found.id),
    )


@section.post("/hosts/{host}")
async def change_host(ctx: PageContext, host: str) -> Response:
    update = validated(HostUpdate, _service_fields(ctx))
    return go_to("hosts", (await ctx.write(hosts.update, host, None, update)).id)


@section.get("/hosts/{host}/agentless")
async def ask_about_agentless(ctx: PageContext, host: str) -> Response:
    ctx.who.require(Role.ADMIN)
    found = await ctx.read(hosts.get, host, None)
    return await ctx.page("agentless.html", refresh=0, host=found)


@section.post("/hosts/{host}/agentless")
async def set_agentless(ctx: PageContext, host: str) -> Response:
    update = validated(HostUpdate, ctx.fields.pick("agentless"))
    return go_to("hosts", (await ctx.write(hosts.update, host, None, update)).id)


async def _show_fabric_by_name(ctx: PageContext) -> None:
    """A link gives the fabric's id, since names can be reused. The form shows its name."""
    key = ctx.fields.text("fabric") or ""
    if is_id(key) and (fabric := await ctx.read_or_none(fabrics.get, key)):
        ctx.fields = Fields([*ctx.fields.pairs, ("fabric", fabric.name)])


def _service_fields(ctx: PageContext) -> dict[str, Any]:
    return ctx.fields.pick("in_service", "note")
