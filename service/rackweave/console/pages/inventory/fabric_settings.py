"""Registering a fabric, changing its settings, and removing it."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from starlette.responses import Response

from rackweave.console import driver_form
from rackweave.console.fields import validated
from rackweave.console.page_context import PageContext, go_to
from rackweave.console.section import Section
from rackweave.control.compositions import compositions
from rackweave.control.inventory import driver_settings, fabrics, overview
from rackweave.domain.common.pages import PageRequest
from rackweave.domain.errors import Refusal
from rackweave.domain.identity.access import Role
from rackweave.domain.inventory.inventory import FabricSpec, FabricUpdate

section = Section()

_TIMES = ("observe_seconds", "burn_in_seconds", "check_interval_seconds")


@section.get("/fabrics/new")
async def choose_driver(ctx: PageContext) -> Response:
    ctx.who.require(Role.ADMIN)
    drivers = driver_settings.installed()
    return await ctx.page("fabrics/choose_driver.html", refresh=0, drivers=drivers)


@section.get("/fabrics/new/{driver}")
async def show_new(ctx: PageContext, driver: str) -> Response:
    ctx.who.require(Role.ADMIN)
    settings = driver_form.settings_of(driver)
    return await ctx.page("fabrics/new.html", refresh=0, driver=driver, settings=settings)


@section.post("/fabrics/new/{driver}")
async def register(ctx: PageContext, driver: str) -> Response:
    ctx.who.require(Role.ADMIN)
    with _showing_errors(ctx, driver, {}):
        given = {"driver": driver, "config": driver_form.changes(driver, ctx.fields, {})}
        times = {name: ctx.fields.seconds(name) for name in _TIMES}
        spec = validated(FabricSpec, ctx.fields.pick("name") | given | times)
        settings, database = ctx.service.settings, ctx.service.database
        found = await asyncio.to_thread(fabrics.discover, ctx.who, spec, settings, database)
        return go_to("fabrics", (await ctx.write(fabrics.register, spec, found)).id)


@section.get("/fabrics/{fabric}/settings")
async def show_settings(ctx: PageContext, fabric: str) -> Response:
    ctx.who.require(Role.ADMIN)
    found = await ctx.read(fabrics.get, fabric)
    settings = driver_form.settings_of(found.driver)
    return await ctx.page("fabrics/settings.html", refresh=0, fabric=found, settings=settings)


@section.post("/fabrics/{fabric}/settings")
async def configure(ctx: PageContext, fabric: str) -> Response:
    ctx.who.require(Role.ADMIN)
    found = await ctx.read(fabrics.get, fabric)
    stored = found.config or {}
    with _showing_errors(ctx, found.driver, stored):
        config = driver_form.changes(found.driver, ctx.fields, stored)
        typed = {name: ctx.fields.seconds(name) for name in _TIMES}
        times = {name: n for name, n in typed.items() if n not in (None, getattr(found, name))}
        if config or times:
            update = validated(FabricUpdate, {"config": config, **times})
            await ctx.write(fabrics.reconfigure, found.id, update, ctx.service.settings)
    return go_to("fabrics", found.id)


@section.get("/fabrics/{fabric}/remove")
async def confirm_removal(ctx: PageContext, fabric: str) -> Response:
    ctx.who.require(Role.ADMIN)
    found = await ctx.read(fabrics.get, fabric)
    return await ctx.page(
        "fabrics/remove.html",
        refresh=0,
        fabric=found,
        totals=await ctx.read(overview.totals, found.id),
        users=await ctx.read(compositions.page, PageRequest(20), None, found.id, None),
    )


@section.post("/fabrics/{fabric}/remove")
async def remove(ctx: PageContext, fabric: str) -> Response:
    await ctx.write(fabrics.remove, fabric, ctx.fields.flag("abandon"))
    return go_to()


@contextmanager
def _showing_errors(ctx: PageContext, driver: str, stored: dict[str, Any]) -> Iterator[None]:
    """Prepare a refused form to be shown again."""
    try:
        yield
    except Refusal as refusal:
        ctx.fields = driver_form.without_secrets(driver, ctx.fields, stored)
        raise driver_form.in_the_forms_words(driver, refusal) from None
