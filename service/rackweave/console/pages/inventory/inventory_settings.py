"""What an admin states of one host or device: what it can do, its links, and its labels."""

from typing import Any

from starlette.responses import Response

from rackweave.console.fields import Fields, validated
from rackweave.console.page_context import PageContext, go_to
from rackweave.console.section import Section
from rackweave.control.inventory import devices, hosts
from rackweave.domain.errors import refusing_invalid
from rackweave.domain.identity.access import Role
from rackweave.domain.inventory.inventory import DeviceUpdate, HostUpdate, parse_label

section = Section()


@section.get("/hosts/{host}/settings")
async def show_host(ctx: PageContext, host: str) -> Response:
    ctx.who.require(Role.ADMIN)
    found = await ctx.read(hosts.get, host, None)
    return await ctx.page("settings/host.html", refresh=0, host=found)


@section.post("/hosts/{host}/settings")
async def configure_host(ctx: PageContext, host: str) -> Response:
    ctx.who.require(Role.ADMIN)
    found, fields = await ctx.read(hosts.get, host, None), ctx.fields
    shown = {"role": found.role, "hot_plug": found.hot_plug, "max_devices": found.max_devices}
    changes = _changed(fields, shown)
    if "max_devices" in changes:
        changes["max_devices"] = changes["max_devices"] or 0
    changes["links"] = _changed(fields, dict(found.links)) or None
    await ctx.write(hosts.update, found.id, None, validated(HostUpdate, changes))
    return go_to("hosts", found.id)


@section.post("/hosts/{host}/forget-agent")
async def forget_agent(ctx: PageContext, host: str) -> Response:
    return go_to("hosts", (await ctx.write(hosts.forget_agent, host, None)).id)


@section.get("/devices/{device}/settings")
async def show_device(ctx: PageContext, device: str) -> Response:
    ctx.who.require(Role.ADMIN)
    found = await ctx.read(devices.get, device, None)
    return await ctx.page("settings/device.html", refresh=0, device=found)


@section.post("/devices/{device}/settings")
async def configure_device(ctx: PageContext, device: str) -> Response:
    ctx.who.require(Role.ADMIN)
    found = await ctx.read(devices.get, device, None)
    labels: dict[str, str | None] = dict.fromkeys(found.labels)
    for line in filter(str.strip, (ctx.fields.text("labels") or "").splitlines()):
        labels |= parse_label(line.strip(), "labels")
    changed = {key: value for key, value in labels.items() if value != found.labels.get(key)}
    values = _changed(ctx.fields, {"socket": found.socket}) | {"labels": changed}
    with refusing_invalid():  # Unlike `validated`, this keeps a None, which takes the socket back.
        update = DeviceUpdate.model_validate(values, strict=False)
    await ctx.write(devices.update, found.id, None, update)
    return go_to("devices", found.id)


def _changed(fields: Fields, shown: dict[str, Any]) -> dict[str, Any]:
    """Only the edited fields. The others may show what the fabric reports, and must follow it."""
    texts = {
        name: str(value).lower() if isinstance(value, bool) else str(value)
        for name, value in shown.items()
        if value is not None
    }
    return {name: fields.text(name) for name in shown if fields.text(name) != texts.get(name)}
