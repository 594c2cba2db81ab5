"""Starting a fabric's trial, reading its report, and cancelling it."""

from starlette.responses import Response

from rackweave.console.fields import validated
from rackweave.console.page_context import PageContext, go_to
from rackweave.console.section import Section
from rackweave.control.inventory import fabrics
from rackweave.control.trials import trials
from rackweave.domain.errors import Refusal
from rackweave.domain.identity.access import Role
from rackweave.domain.trials import TrialSpec

section = Section()


@section.get("/fabrics/{fabric}/trials")
async def show_form(ctx: PageContext, fabric: str) -> Response:
    earlier = await ctx.read(trials.page, ctx.paging(20), fabric)
    hosts, devices = await ctx.read(trials.spare_parts, fabric)
    found = await ctx.read(fabrics.get, fabric)
    return await ctx.page(
        "trials/new.html", fabric=found, trials=earlier, hosts=hosts, devices=devices
    )


@section.post("/fabrics/{fabric}/trials")
async def start(ctx: PageContext, fabric: str) -> Response:
    ctx.who.require(Role.ADMIN)
    fields = ctx.fields
    if not fields.all("devices"):
        raise Refusal.of_field("devices", "tick at least one")
    given = fields.pick("host") | {name: fields.all(name) for name in ("devices", "erase")}
    given |= {name: fields.flag(name) for name in ("allow_power_cycle", "ignore_agent")}
    return go_to("trials", (await ctx.write(trials.start, fabric, validated(TrialSpec, given))).id)


@section.get("/trials/{trial}")
async def show_trial(ctx: PageContext, trial: str) -> Response:
    found = await ctx.read(trials.get, trial)
    return await ctx.page("trials/trial.html", 0 if found.settled else 1, trial=found)


@section.get("/trials/{trial}/cancel")
async def confirm_cancel(ctx: PageContext, trial: str) -> Response:
    found = await ctx.read(trials.get, trial)
    ctx.require_unfinished(found, f"the trial of {found.fabric}")
    return await ctx.page("trials/cancel.html", trial=found)


@section.post("/trials/{trial}/cancel")
async def cancel(ctx: PageContext, trial: str) -> Response:
    flags = ctx.fields.flag("ignore_agent"), ctx.fields.flag("abandon")
    return go_to("trials", (await ctx.write(trials.cancel, trial, *flags)).id)
