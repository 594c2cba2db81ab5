"""Profiles: the list, and the forms that create, edit and remove one."""

from typing import Any

from starlette.responses import Response

from rackweave.console import shapes
from rackweave.console.fields import validated
from rackweave.console.page_context import PageContext, go_to
from rackweave.console.section import Section
from rackweave.control.compositions import profiles
from rackweave.control.inventory import devices
from rackweave.domain.common.pages import Order, PageRequest
from rackweave.domain.compositions.profiles import Profile, ProfileSpec, ProfileUpdate
from rackweave.domain.compositions.shapes import DeviceRequest
from rackweave.domain.errors import Refusal
from rackweave.domain.identity.access import Role
from rackweave.domain.inventory.inventory import DeviceKind

section = Section()


@section.get("/profiles")
async def listing(ctx: PageContext) -> Response:
    found = await ctx.read(profiles.page, ctx.paging(order=Order.OLDEST))
    return await ctx.page("profiles/list.html", profiles=found)


@section.get("/profiles/new")
async def new(ctx: PageContext) -> Response:
    return await _form(ctx, None)


@section.post("/profiles/new")
async def create(ctx: PageContext) -> Response:
    ctx.who.require(Role.ADMIN)
    spec = validated(ProfileSpec, _definition(ctx, []) | ctx.fields.pick("name"))
    await ctx.write(profiles.create, spec)
    return go_to("profiles")


@section.get("/profiles/{profile}")
async def show(ctx: PageContext, profile: str) -> Response:
    found = await ctx.read(profiles.get, profile)
    return await ctx.page("profiles/one.html", profile=found, history=await ctx.history(found.id))


@section.get("/profiles/{profile}/edit")
async def edit(ctx: PageContext, profile: str) -> Response:
    return await _form(ctx, await ctx.read(profiles.get, profile))


@section.post("/profiles/{profile}/edit")
async def replace(ctx: PageContext, profile: str) -> Response:
    ctx.who.require(Role.ADMIN)
    found = await ctx.read(profiles.get, profile)
    update = validated(ProfileUpdate, _definition(ctx, found.request.devices))
    await ctx.write(profiles.replace, found.id, update)
    return go_to("profiles")


@section.get("/profiles/{profile}/remove")
async def ask_to_remove(ctx: PageContext, profile: str) -> Response:
    ctx.who.require(Role.ADMIN)
    found = await ctx.read(profiles.get, profile)
    return await ctx.page("profiles/remove.html", refresh=0, profile=found)


@section.post("/profiles/{profile}/remove")
async def remove(ctx: PageContext, profile: str) -> Response:
    await ctx.write(profiles.remove, profile)
    return go_to("profiles")


async def _form(ctx: PageContext, profile: Profile | None) -> Response:
    ctx.who.require(Role.ADMIN)
    shape = profile and profile.request
    return await ctx.page(
        "profiles/form.html",
        refresh=0,
        profile=profile,
        shown=shapes.fields_of(shape.devices) | shapes.rules_of(shape) if shape else {},
        kinds=[*DeviceKind],  # A profile may be written before its devices are bought.
        models=(await ctx.read(devices.capacity_page, PageRequest(1000), None, None)).items,
    )


def _definition(ctx: PageContext, before: list[DeviceRequest]) -> dict[str, Any]:
    if not (lines := shapes.edited(before, ctx.fields)):
        raise Refusal.of_field("devices", "a node needs at least one")
    return ctx.fields.pick("description", *shapes.RULES) | {"devices": lines}
