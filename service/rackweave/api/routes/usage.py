from typing import Annotated

from fastapi import Path, Query

from rackweave.api import routing, spreadsheets
from rackweave.api.call import Caller, InProject, OfOwner, Paging, PostCaller, errors
from rackweave.api.routes.projects import OtherModels
from rackweave.api.spreadsheets import Bom, CsvResponse
from rackweave.control.usage import costs, idle, prices
from rackweave.domain.common.pages import Page, PageRequest
from rackweave.domain.errors import Code
from rackweave.domain.usage.costs import CostReport, CostRow
from rackweave.domain.usage.idle import LEAST_IDLE_SECONDS, IdleHolderPage
from rackweave.domain.usage.months import MONTH
from rackweave.domain.usage.prices import Price, PricePage, PriceSpec

router = routing.router("usage")

PriceId = Annotated[str, Path(description="A price's id.", examples=["prc_019cadd1a2b3c4d5e6f710"])]
InMonth = Annotated[
    str | None,
    Query(description="Such as 2026-11. Default: this one.", json_schema_extra={"pattern": MONTH}),
]
LeastIdle = Annotated[
    int, Query(ge=1, le=10**9, description="How long a GPU must have been at 0% to count as idle.")
]


@router.get("/idle-gpus", openapi_extra=errors(Code.NOT_FOUND))
async def list_idle_gpus(
    call: Caller,
    paging: Paging,
    least_seconds: LeastIdle = LEAST_IDLE_SECONDS,
    project: InProject = None,
    owner: OfOwner = None,
) -> IdleHolderPage:
    """List the compositions that hold idle GPUs, worst first. Members see their projects'.

    Those whose use is unknown follow, each with the reason.
    """
    return await call.read(idle.page, paging, least_seconds, project, owner)


@router.post("/prices", status_code=201, openapi_extra=errors(Code.IN_USE))
async def set_price(spec: PriceSpec, call: PostCaller, other_models: OtherModels = None) -> Price:
    """Set the price of an hour of a kind of device, or of one model. For admins.

    A month that has ended keeps the prices that it had, but hours that had none can be given one.
    """
    zone = call.service.settings.cost_time_zone
    return await call.once(Price, prices.create, spec, zone, other_models or ())


@router.get("/prices")
async def list_prices(call: Caller, paging: Paging) -> PricePage:
    """List past, present and future prices."""
    return await call.read(prices.page, paging, call.service.settings.cost_time_zone)


@router.delete("/prices/{price}", status_code=204, openapi_extra=errors(Code.WRONG_STATE))
async def remove_price(price: PriceId, call: Caller) -> None:
    """Take back a price that applies to no past month, or is less than a day old. For admins."""
    await call.write(prices.remove, price, call.service.settings.cost_time_zone)


@router.get("/costs", openapi_extra=errors(Code.NOT_FOUND))
async def get_costs(
    call: Caller, month: InMonth = None, project: InProject = None, owner: OfOwner = None
) -> CostReport:
    """A month's hours and costs, by project, owner and model. Members see their projects'."""
    zone = call.service.settings.cost_time_zone
    return await call.read(costs.report, zone, month, project, owner)


@router.get("/exports/costs.csv", response_class=CsvResponse, openapi_extra=errors(Code.NOT_FOUND))
async def export_costs_csv(
    call: Caller,
    month: InMonth = None,
    project: InProject = None,
    owner: OfOwner = None,
    bom: Bom = True,
) -> CsvResponse:
    """The lines of a month's costs as CSV. It has no totals, so that its columns can be summed."""
    report = await get_costs(call, month, project, owner)

    async def only_page(_: PageRequest) -> Page[CostRow]:
        return Page(items=costs.rows(report), next_cursor=None)

    return await spreadsheets.of_pages(f"costs-{report.month}", CostRow, only_page, bom)
