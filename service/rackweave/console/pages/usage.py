"""Idle GPUs, a month's costs, and prices."""

from starlette.responses import Response

from rackweave.api.routes import usage as routes
from rackweave.console import filters
from rackweave.console.fields import validated
from rackweave.console.page_context import PageContext, go_to
from rackweave.console.section import Section
from rackweave.control.usage import idle, prices
from rackweave.domain.common.pages import Order
from rackweave.domain.errors import Code, Refusal
from rackweave.domain.identity.access import Role
from rackweave.domain.inventory.inventory import DeviceKind
from rackweave.domain.usage.idle import LEAST_IDLE_SECONDS
from rackweave.domain.usage.prices import PriceSpec

section = Section()


@section.get("/idle")
async def idle_gpus(ctx: PageContext) -> Response:
    least, holders = LEAST_IDLE_SECONDS, None
    try:
        least = ctx.fields.seconds("for") or least
        paging = ctx.paging(order=Order.OLDEST)
        holders = await ctx.read(idle.page, paging, least, ctx.fields.text("project"), ctx.owner)
    except Refusal as refusal:
        _show_beside_the_filter(ctx, refusal)
    return await ctx.page("usage/idle.html", 30, holders=holders, least=least)


@section.get("/costs")
async def costs(ctx: PageContext) -> Response:
    report, query = None, _query(ctx)
    try:
        report = await routes.get_costs(ctx, *query.values())
    except Refusal as refusal:
        _show_beside_the_filter(ctx, refusal)
    return await ctx.page("usage/costs.html", 0, report=report, query=query)


@section.download("/exports/costs.csv")
async def download_costs(ctx: PageContext) -> Response:
    month, project, owner = _query(ctx).values()
    return await routes.export_costs_csv(ctx, month, project, owner)


def _query(ctx: PageContext) -> dict[str, str | None]:
    fields = ctx.fields
    return {"month": fields.text("month"), "project": fields.text("project"), "owner": ctx.owner}


def _show_beside_the_filter(ctx: PageContext, refusal: Refusal) -> None:
    if refusal.code not in (Code.INVALID_REQUEST, Code.NOT_FOUND):
        raise refusal
    ctx.refusal = refusal


@section.get("/prices")
async def list_prices(ctx: PageContext) -> Response:
    return await ctx.page(
        "usage/prices.html",
        60,
        prices=await routes.list_prices(ctx, ctx.paging(100, Order.OLDEST)),
        kinds=[(kind, filters.plural(kind)) for kind in DeviceKind],
        time_zone=ctx.service.settings.cost_time_zone.key,
    )


@section.post("/prices")
async def set_price(ctx: PageContext) -> Response:
    await routes.set_price(validated(PriceSpec, ctx.fields.pick(*PriceSpec.model_fields)), ctx)
    return go_to("prices")


@section.get("/prices/{price}/remove")
async def confirm_removal(ctx: PageContext, price: str) -> Response:
    ctx.who.require(Role.ADMIN)
    found = await ctx.read(prices.get, price, ctx.service.settings.cost_time_zone)
    return await ctx.page("usage/remove_price.html", refresh=0, price=found)


@section.post("/prices/{price}/remove")
async def remove_price(ctx: PageContext, price: str) -> Response:
    await routes.remove_price(price, ctx)
    return go_to("prices")
