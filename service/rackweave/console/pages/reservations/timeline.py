"""The timeline: each host's leases, reservations and maintenance windows."""

from dataclasses import dataclass
from datetime import UTC, datetime

from starlette.responses import Response

from rackweave.console import filters
from rackweave.console.page_context import PageContext
from rackweave.console.section import Section
from rackweave.console.timeline import Bar, Period, Span, chassis_entries
from rackweave.control.inventory import fabrics
from rackweave.control.reservations import timeline, windows
from rackweave.domain.common.pages import Order, Page
from rackweave.domain.errors import Refusal
from rackweave.domain.inventory.inventory import Fabric

_FABRICS_PER_PAGE = 10
_HOSTS_OF_ONE_FABRIC = 100
_HOSTS_OF_EACH_FABRIC = 20

section = Section()


@dataclass(frozen=True)
class Row:
    name: str
    host_id: str | None
    """None for a chassis."""
    bars: list[Bar]


@dataclass(frozen=True)
class Chart:
    fabric: Fabric
    rows: Page[Row]
    host_count: int


@section.get("/timeline")
async def show_timeline(ctx: PageContext) -> Response:
    now, zone, hint = datetime.now(UTC), filters.zone.get(), None
    try:
        start = ctx.fields.moment("from") or now
    except Refusal as refusal:  # It may be half typed, so show a hint and not an error page.
        start, hint = now, refusal.detail
    span = ctx.fields.choice("span", Span) or Span.WEEK
    period = Period(filters.local_day(start), span, zone)
    if name := ctx.fields.text("fabric"):
        found = await ctx.read_or_none(fabrics.get, name)
        shown = Page[Fabric](items=[found] if found else [], next_cursor=None)
    else:
        shown = await ctx.read(fabrics.page, ctx.paging(_FABRICS_PER_PAGE, Order.OLDEST))
    most = _HOSTS_OF_ONE_FABRIC if len(shown.items) == 1 else _HOSTS_OF_EACH_FABRIC
    return await ctx.page(
        "timeline/timeline.html",
        refresh=60,
        now=now,
        period=period,
        spans=[*Span],
        hint=hint,
        fabrics=shown,
        charts=[await _chart(ctx, fabric, period, most) for fabric in shown.items],
        windows=await ctx.read_page(windows.page, ctx.paging(20, Order.OLDEST, "windows"), name),
    )


async def _chart(ctx: PageContext, fabric: Fabric, period: Period, most: int) -> Chart:
    found = await ctx.read(timeline.read, fabric.id, period.since, period.until)
    after = ctx.fields.text("after") or ""
    hosts = sorted((h for h in found.hosts if h.host_id > after), key=lambda host: host.host_id)
    chassis = chassis_entries(found.windows).items()
    rows = [Row(name, None, period.bars(entries)) for name, entries in chassis]
    rows += [Row(host.host, host.host_id, period.bars(host.entries)) for host in hosts[:most]]
    cursor = rows[-1].host_id if hosts[most:] else None
    return Chart(fabric, Page[Row](items=rows, next_cursor=cursor), len(found.hosts))
